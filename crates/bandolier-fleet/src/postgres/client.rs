//! One connection, which is made again after any failure, and calls that never wait for ever.

use std::cell::RefCell;
use std::collections::HashMap;
use std::pin::Pin;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Row, Statement};

use super::DatabaseError;
use super::error::Failure;
use super::url::Target;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A plan that was made while a table was empty would go on scanning it, and every query here has an index.
const SETTINGS: &str = "SELECT set_config('default_transaction_isolation', 'read committed', false),
    set_config('enable_seqscan', 'off', false), set_config('jit', 'off', false),
    set_config('client_min_messages', 'error', false), set_config('idle_in_transaction_session_timeout', $1, false)";

pub(super) struct Client {
    target: Target,
    runtime: Runtime,
    open: Option<(Session, Socket)>,
    /// How long the database lets a transaction wait for this process. A paused one must not keep others' rows locked.
    idle_limit: Duration,
}

/// It moves the bytes while it is polled, and dropping it closes the connection.
type Socket = Pin<Box<dyn Future<Output = Result<(), tokio_postgres::Error>> + Send>>;

pub(super) struct Session {
    client: tokio_postgres::Client,
    statements: RefCell<HashMap<String, Statement>>,
}

pub(super) type Parameter<'a> = &'a (dyn ToSql + Sync);

impl Client {
    pub(super) fn new(target: Target) -> Result<Self, DatabaseError> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| DatabaseError::Unavailable(error.to_string()))?;
        Ok(Self { target, runtime, open: None, idle_limit: CONNECT_TIMEOUT })
    }

    pub(super) fn set_idle_limit(&mut self, limit: Duration) {
        (self.idle_limit, self.open) = (limit, None);
    }

    /// Any failure ends the connection, and with it any transaction that `work` had begun.
    pub(super) fn call<T>(
        &mut self,
        limit: Duration,
        work: impl AsyncFnOnce(&Session) -> Result<T, Failure>,
    ) -> Result<T, DatabaseError> {
        let Self { target, runtime, open, idle_limit } = self;
        let away = |cause: &str| DatabaseError::Unavailable(format!("the database at {}: {cause}", target.place()));
        let silent = |limit: Duration| away(&format!("no answer in {:.1} s", limit.as_secs_f32()));
        runtime.block_on(async {
            let is_new = open.is_none();
            let (session, mut socket) = match open.take() {
                Some(open) => open,
                None => {
                    let limit = limit.min(CONNECT_TIMEOUT);
                    let connected = timeout(limit, target.config.connect(target.tls.clone())).await;
                    let (client, socket) = connected
                        .map_err(|_| silent(limit))?
                        .map_err(|error| away(&DatabaseError::describe(&error)))?;
                    (Session { client, statements: RefCell::default() }, Box::pin(socket) as Socket)
                }
            };
            let work = async {
                if is_new {
                    session.query(SETTINGS, &[&idle_limit.as_millis().to_string()]).await?;
                }
                work(&session).await
            };
            let value = tokio::select! {
                biased;
                outcome = timeout(limit, work) => outcome.map_err(|_| silent(limit))?.map_err(|failure| failure.0)?,
                ending = &mut socket => {
                    let cause = ending.err().map(|error| DatabaseError::describe(&error));
                    return Err(away(cause.as_deref().unwrap_or("it closed the connection")));
                }
            };
            *open = Some((session, socket));
            Ok(value)
        })
    }
}

impl Session {
    /// Statements with no parameters and no result.
    pub(super) async fn run(&self, sql: &str) -> Result<(), Failure> {
        Ok(self.client.batch_execute(sql).await?)
    }

    pub(super) async fn query(&self, sql: &str, parameters: &[Parameter<'_>]) -> Result<Vec<Row>, Failure> {
        Ok(self.client.query(&self.prepared(sql).await?, parameters).await?)
    }

    pub(super) async fn one(&self, sql: &str, parameters: &[Parameter<'_>]) -> Result<Row, Failure> {
        Ok(self.client.query_one(&self.prepared(sql).await?, parameters).await?)
    }

    pub(super) async fn optional(&self, sql: &str, parameters: &[Parameter<'_>]) -> Result<Option<Row>, Failure> {
        Ok(self.query(sql, parameters).await?.pop())
    }

    async fn prepared(&self, sql: &str) -> Result<Statement, Failure> {
        if let Some(statement) = self.statements.borrow().get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.client.prepare(sql).await?;
        self.statements.borrow_mut().insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }
}
