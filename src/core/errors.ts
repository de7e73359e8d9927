export type ErrorCode =
  | 'invalid_request'
  | 'unauthorized'
  | 'over_budget'
  | 'forbidden'
  | 'not_found'
  | 'too_large'
  | 'settings'
  | 'store'
  | 'service';

/** Invalid input or a problem on the user's machine, with a message for the user. Any other error is a defect. */
export class HeadroomError extends Error {
  override readonly name = 'HeadroomError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const getErrorMessage = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Returns the system error code, such as ENOENT. */
export const getErrorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** Whether `error` results from invalid input or a failed system call rather than from a defect in Headroom. */
export const isOperationalError = (error: unknown): boolean =>
  error instanceof HeadroomError || /^(E[A-Z]+|SQLITE_\w+)$/.test(getErrorCode(error) ?? '');
