//! The bandolier command: scenarios, a server, and a bench for item files.
