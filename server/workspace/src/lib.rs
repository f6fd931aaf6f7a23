//! A read-only view of the code: open buffers over the disk.
