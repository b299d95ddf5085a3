//! `bandolier lsp`: a language server for item files.
//!
//! The editor sends a file's whole text on every change. That is inspected at once by the loader that `check` and the
//! server use, and every request is answered from that inspection.

mod answers;
mod document;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use bandolier::Rules;
use bandolier::items::Loader;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument, Notification as _,
    PublishDiagnostics,
};
use lsp_types::request::{CodeActionRequest, Completion, HoverRequest, Request as _};
use lsp_types::{
    CodeActionParams, CompletionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, HoverParams, PublishDiagnosticsParams, Uri,
};
use serde_json::{Value, from_value, json};

use self::document::Document;
use crate::output;
use crate::rules_args::RulesArgs;

/// Run a language server for item files, on standard input and output
///
/// An editor starts it, and gets diagnostics as you type, quick fixes, completion and hover.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bandolier lsp\n  bandolier lsp --unturned --rules classic")]
pub(crate) struct Args {
    /// Also warn of what Unturned would refuse or misread
    #[arg(long)]
    unturned: bool,

    #[command(flatten)]
    rules: RulesArgs,

    /// Accepted because some editors pass it: there is no other transport
    #[arg(long)]
    stdio: bool,
}

struct Server {
    connection: Connection,
    loader: Loader,
    rules: Rules,
    /// The open files, by URI.
    documents: BTreeMap<String, Document>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (loader, rules) = (Loader::new().unturned(args.unturned), args.rules.load()?);
    let (connection, threads) = Connection::stdio();
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::FULL, "save": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "completionProvider": { "triggerCharacters": [" "] },
        "hoverProvider": true,
    });
    connection.initialize(capabilities).context("the editor did not start a language server session")?;
    Server { connection, loader, rules, documents: BTreeMap::new() }.serve()?;
    threads.join().context("the editor sent something that is not the Language Server Protocol")
}

impl Server {
    fn serve(mut self) -> Result<()> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => break,
                Message::Request(request) => self.send(self.respond(request)),
                Message::Notification(notification) => {
                    if let Err(error) = self.handle_notification(notification) {
                        output::note(format_args!("warning: a notification is malformed: {error}"));
                    }
                }
                Message::Response(_) => {}
            }
        }
        Ok(())
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, the next read ends the session.
        _ = self.connection.sender.send(message.into());
    }

    fn respond(&self, Request { id, method, params }: Request) -> Response {
        match self.answer(&method, params) {
            Ok(Some(result)) => Response::new_ok(id, result),
            Ok(None) => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("{method} is not supported")),
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }

    /// `None` for a method that is not supported. About a file that is not open, the answer is null.
    fn answer(&self, method: &str, params: Value) -> serde_json::Result<Option<Value>> {
        let open = |uri: &Uri| self.documents.get(uri.as_str());
        Ok(Some(match method {
            HoverRequest::METHOD => {
                let at = from_value::<HoverParams>(params)?.text_document_position_params;
                json!(open(&at.text_document.uri).and_then(|it| answers::hover(it, at.position, &self.rules)))
            }
            Completion::METHOD => {
                let at = from_value::<CompletionParams>(params)?.text_document_position;
                json!(open(&at.text_document.uri).map(|it| answers::completions(it, at.position)))
            }
            CodeActionRequest::METHOD => {
                let CodeActionParams { text_document, range, .. } = from_value(params)?;
                json!(open(&text_document.uri).map(|it| answers::quick_fixes(it, range)))
            }
            _ => return Ok(None),
        }))
    }

    fn handle_notification(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match method.as_str() {
            DidOpenTextDocument::METHOD => {
                let opened = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                self.update(opened.uri, opened.version, opened.text);
            }
            DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, mut content_changes } = from_value(params)?;
                if let Some(change) = content_changes.pop() {
                    self.update(text_document.uri, text_document.version, change.text);
                }
            }
            // A vocabulary may have changed on disk since.
            DidSaveTextDocument::METHOD => {
                for Document { uri, version, text, .. } in std::mem::take(&mut self.documents).into_values() {
                    self.update(uri, version, text);
                }
            }
            DidCloseTextDocument::METHOD => {
                let uri = from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.documents.remove(uri.as_str());
                self.publish(PublishDiagnosticsParams::new(uri, Vec::new(), None));
            }
            _ => {}
        }
        Ok(())
    }

    fn update(&mut self, uri: Uri, version: i32, text: String) {
        let document = Document::new(uri.clone(), version, text, self.loader);
        let diagnostics = document.inspection.diagnostics.iter().map(|it| answers::diagnostic(&document, it)).collect();
        self.documents.insert(uri.as_str().to_owned(), document);
        self.publish(PublishDiagnosticsParams::new(uri, diagnostics, Some(version)));
    }

    fn publish(&self, diagnostics: PublishDiagnosticsParams) {
        self.send(Notification::new(PublishDiagnostics::METHOD.to_owned(), diagnostics));
    }
}
