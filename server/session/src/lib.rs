//! Modes, approval, review, undo and the store.
