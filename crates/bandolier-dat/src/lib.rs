//! Reads the syntax of Unturned-format item files, with spans and error recovery.
