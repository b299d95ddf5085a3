//! The thread on which sockets run, so that the game needs no async runtime.

use std::pin::Pin;
use std::thread::JoinHandle;

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

use super::Error;

type LastTask = Pin<Box<dyn Future<Output = ()> + Send>>;

pub(super) struct IoThread {
    pub(super) runtime: Handle,
    running: Option<(oneshot::Sender<LastTask>, JoinHandle<()>)>,
}

impl IoThread {
    pub(super) fn spawn() -> Result<Self, Error> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(Error::system)?;
        let (handle, (stop, stopped)) = (runtime.handle().clone(), oneshot::channel::<LastTask>());
        let run = move || {
            runtime.block_on(async {
                if let Ok(last_task) = stopped.await {
                    last_task.await;
                }
            });
            // A name lookup or a load may still be under way, and nobody wants its result.
            runtime.shutdown_background();
        };
        let thread = std::thread::Builder::new().name("quic".into()).spawn(run).map_err(Error::system)?;
        Ok(Self { runtime: handle, running: Some((stop, thread)) })
    }

    /// Has the thread end after one last task, and returns it unless it has been stopped before. It doesn't wait.
    pub(super) fn stop_after(
        &mut self,
        last_task: impl Future<Output = ()> + Send + 'static,
    ) -> Option<JoinHandle<()>> {
        let (stop, thread) = self.running.take()?;
        _ = stop.send(Box::pin(last_task));
        Some(thread)
    }
}

impl std::fmt::Debug for IoThread {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("IoThread").finish_non_exhaustive()
    }
}
