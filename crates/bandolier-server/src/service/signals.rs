//! Ctrl-C and SIGTERM, for a program that has something to finish first.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};

/// From here on, Ctrl-C and SIGTERM set this flag in place of ending the process.
///
/// A write past `ulimit -f` also stops ending it, and fails like one to a full disk.
pub fn stop_on_signals() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    Ok(flag)
}
