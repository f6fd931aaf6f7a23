//! Every story, as modules of one test binary.
