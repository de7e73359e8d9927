/** A deterministic generator, so that every run has the same cases. */
export class SeededRandom {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** Returns an integer in [`low`, `high`]. */
  nextInt(low: number, high: number): number {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return low + Math.floor((this.#state / 2 ** 32) * (high - low + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.nextInt(0, items.length - 1)] as Item;
  }
}

const CUSTOMERS = ['Abara', 'Brandt', 'Castillo', 'Dubois', 'Eriksen', 'Fujita', 'Gallo', 'Haddad', 'Ivanov', 'Joshi'];
export const CITIES = ['Lisbon', 'Oslo', 'Kyoto', 'Nairobi', 'Quito', 'Perth'];
const SERVICES = ['billing', 'search', 'mailer', 'gateway', 'reports', 'uploads'];
const CAUSES = ['disk quota', 'expired certificate', 'deadlock', 'checksum mismatch', 'missing index'];

export const generateOrders = (random: SeededRandom, length = 200) =>
  Array.from({ length }, (_, index) => ({
    order: 4100 + index,
    customer: random.pick(CUSTOMERS),
    city: random.pick(CITIES),
    quantity: random.nextInt(1, 9),
    price: random.nextInt(11, 99),
    status: 'shipped',
  }));

/** Generates a job runner's log in which one job fails. */
export function generateJobLog(random: SeededRandom, length = 80) {
  const jobs = Array.from({ length }, (_, index) => ({ id: 7000 + index, ms: random.nextInt(100, 999) }));
  const [failed, cause] = [random.pick(jobs), random.pick(CAUSES)];
  const lines = jobs.map((job, index) => {
    const time = new Date(Date.UTC(2026, 2, 9, 8, 0, index * 2)).toISOString().replace('.000', '');
    return job === failed
      ? `${time} ERROR job ${job.id} failed because of ${cause}`
      : `${time} INFO job ${job.id} finished in ${job.ms} ms`;
  });
  return { text: lines.join('\n'), finished: jobs.filter((job) => job !== failed), failed, cause };
}

export const generateInstances = (random: SeededRandom, length = 200) =>
  Array.from({ length }, (_, index) => ({
    id: `${random.pick(SERVICES)}-${100 + index}`,
    zone: `eu-${random.nextInt(1, 3)}`,
    state: 'running',
    port: 9000 + index * 7,
    memory_mb: random.nextInt(300, 500),
  }));
