//! The story language, a scripted model and the tests that drive the real binary.
