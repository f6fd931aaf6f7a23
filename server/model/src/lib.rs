//! Provider wires, streaming and retries.
