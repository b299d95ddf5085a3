//! A child process, and the processor time that it takes.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// The unit of the times in `/proc`, which Linux fixes for programs whatever its own clock does.
const CLOCK_TICKS_PER_SECOND: f64 = 100.0;

/// It is killed when dropped.
pub(crate) struct Process {
    pub(crate) child: Child,
    stdout: BufReader<ChildStdout>,
}

impl Process {
    pub(crate) fn spawn(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Self { stdout: BufReader::new(child.stdout.take().context("it has no output")?), child })
    }

    pub(crate) fn read_line(&mut self) -> Result<String> {
        Ok(self.stdout.by_ref().lines().next().context("a process ended early")??)
    }

    /// Of all its threads, in the kernel and out of it.
    fn processor_seconds(&self) -> Result<f64> {
        let path = format!("/proc/{}/stat", self.child.id());
        let stat = std::fs::read_to_string(&path).context(path)?;
        let after_name = stat.rsplit(')').next().unwrap_or_default();
        let ticks = after_name.split_whitespace().skip(11).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()?;
        Ok(ticks / CLOCK_TICKS_PER_SECOND)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Waits, and returns how much of a core each process took meanwhile.
pub(crate) fn core_shares<const N: usize>(processes: [&Process; N], window: Duration) -> Result<[f64; N]> {
    let read = || processes.iter().map(|process| process.processor_seconds()).collect::<Result<Vec<_>>>();
    let (before, start) = (read()?, Instant::now());
    std::thread::sleep(window);
    let (after, seconds) = (read()?, start.elapsed().as_secs_f64());
    Ok(std::array::from_fn(|index| (after[index] - before[index]) / seconds))
}
