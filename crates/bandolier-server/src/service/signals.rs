//! Ctrl-C and SIGTERM, for a program that has something to finish first.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};

/// From here on, Ctrl-C and SIGTERM set this flag in place of ending the process.
///
/// Nor is it ended any more by its terminal closing, or by a write past `ulimit -f`, which fails like one to a full disk.
pub fn stop_on_signals() -> io::Result<&'static AtomicBool> {
    // The handlers keep it for as long as the process lives.
    let flag: &Arc<AtomicBool> = Box::leak(Box::default());
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(flag))?;
    }
    #[cfg(unix)]
    for signal in [signal_hook::consts::SIGHUP, signal_hook::consts::SIGXFSZ] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    Ok(flag)
}
