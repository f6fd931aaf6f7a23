//! The tool loop, its research tools and staging in memory.
