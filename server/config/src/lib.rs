//! Settings as types, and which source may set which.
