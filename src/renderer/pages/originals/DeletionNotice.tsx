/** What a deletion does to the conversations that contain the deleted results. */
export const DeletionNotice = () => (
  <p className="muted">
    Your agent has its own copy: if you continue that conversation, its results are stored here again. A running
    conversation keeps its prompt cache. One that resumes after Headroom restarts sends them uncompressed, which
    rewrites its cache once and can discard the model’s earlier reasoning.
  </p>
);
