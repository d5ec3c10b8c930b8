//! A small editor that speaks LSP to the built server.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::tree::Tree;

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn full_capabilities() -> Value {
    json!({
        "window": { "workDoneProgress": true },
        "workspace": {
            "inlayHint": { "refreshSupport": true },
            "codeLens": { "refreshSupport": true },
            "semanticTokens": { "refreshSupport": true },
        },
        "textDocument": {
            "publishDiagnostics": { "relatedInformation": true },
            "hover": { "contentFormat": ["markdown"] },
            "definition": { "linkSupport": true },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "rename": { "prepareSupport": true },
            "codeAction": { "codeActionLiteralSupport": {} },
        },
        "experimental": { "statusNotification": true, "commands": ["tdls.showExpansion", "tdls.explainSelection"] },
    })
}

pub struct Client {
    process: Child,
    inbox: Receiver<Value>,
    top: PathBuf,
    last_id: u64,
    counts_bytes: bool,
    /// The text and version of each open file.
    pub documents: BTreeMap<String, (String, i32)>,
    /// Every notification and request of the server so far.
    pub log: Vec<Value>,
    pub capabilities: Value,
}

impl Client {
    pub fn start(tree: &Tree) -> Self {
        Self::with(tree, full_capabilities(), Value::Null)
    }

    pub fn with(tree: &Tree, mut capabilities: Value, options: Value) -> Self {
        let mut client = Self::spawn(tree);
        capabilities["experimental"]["statusNotification"] = true.into();
        let root = Url::from_file_path(&tree.top).unwrap();
        let params = json!({ "rootUri": root, "capabilities": capabilities, "initializationOptions": options });
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.counts_bytes = client.capabilities["positionEncoding"] == "utf-8";
        client.notify("initialized", json!({}));
        client
    }

    /// A server that has not been initialized.
    pub fn spawn(tree: &Tree) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tdls"));
        command.arg("--stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let (mut output, errors) =
            (BufReader::new(process.stdout.take().unwrap()), process.stderr.take().unwrap());
        // Through `eprintln`, so that the harness shows it only if the test fails.
        std::thread::spawn(|| {
            BufReader::new(errors)
                .lines()
                .map_while(Result::ok)
                .for_each(|line| eprintln!("{line}"))
        });
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).all(|it| sender.send(it).is_ok())
        });
        Self {
            process,
            inbox,
            top: tree.top.clone(),
            last_id: 0,
            counts_bytes: false,
            documents: BTreeMap::new(),
            log: Vec::new(),
            capabilities: Value::Null,
        }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.process.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Sends a request without waiting, and returns its id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// The next response, whole.
    pub fn next_response(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    pub fn response(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let response = self.next_response();
        assert_eq!(response["id"], id);
        response
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.response(method, params);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    /// Takes one message, and returns it if it is a response.
    fn receive(&mut self) -> Option<Value> {
        let message = self.inbox.recv_timeout(PATIENCE).expect("the server has more to say");
        if message.get("method").is_none() {
            return Some(message);
        }
        if let Some(id) = message.get("id") {
            self.send(json!({ "id": id, "result": null }));
        }
        self.log.push(message);
        None
    }

    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            assert_eq!(self.receive(), None);
        }
    }

    /// The parameters of the server's messages with this method.
    pub fn heard<'a>(&'a self, method: &'a str) -> impl DoubleEndedIterator<Item = &'a Value> {
        self.log
            .iter()
            .filter(move |message| message["method"] == method)
            .map(|message| &message["params"])
    }

    /// Waits until all diagnostics for the open TableGen files, as they now are, have arrived.
    pub fn settle(&mut self) {
        let names: Vec<_> =
            self.documents.keys().filter(|name| name.ends_with(".td")).cloned().collect();
        loop {
            let statuses: Vec<_> =
                names.iter().map(|name| self.request("tdls/status", self.document(name))).collect();
            let is_announced = |status: &Value| {
                self.heard("tdls/statusChanged").rfind(|it| it["uri"] == status["uri"])
                    == Some(status)
            };
            if statuses.iter().all(|status| status["state"] == "ready" && is_announced(status)) {
                return;
            }
            self.last_id += 1;
            assert!(self.last_id < 100_000, "the server never settles: {statuses:?}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn uri(&self, name: &str) -> Value {
        Url::from_file_path(self.top.join(name)).unwrap().as_str().into()
    }

    /// The file that a URI names, from the top of the tree.
    pub fn name(&self, uri: &Value) -> String {
        let path = Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
        path.strip_prefix(&self.top).unwrap().to_str().unwrap().replace('\\', "/")
    }

    pub fn document(&self, name: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) } })
    }

    pub fn open(&mut self, name: &str) {
        self.open_with(name, &std::fs::read_to_string(self.top.join(name)).unwrap());
    }

    pub fn open_with(&mut self, name: &str, text: &str) {
        let language = if name.ends_with(".cpp") { "cpp" } else { "tablegen" };
        let item =
            json!({ "uri": self.uri(name), "languageId": language, "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        self.documents.insert(name.to_owned(), (text.to_owned(), 1));
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", self.document(name));
        self.documents.remove(name);
    }

    pub fn text(&self, name: &str) -> &str {
        &self.documents[name].0
    }

    pub fn position(&self, name: &str, offset: usize) -> Value {
        let before = &self.text(name)[..offset];
        let line = before.rsplit('\n').next().unwrap();
        let character = if self.counts_bytes { line.len() } else { line.encode_utf16().count() };
        json!({ "line": before.matches('\n').count(), "character": character })
    }

    pub fn range(&self, name: &str, range: Range<usize>) -> Value {
        json!({ "start": self.position(name, range.start), "end": self.position(name, range.end) })
    }

    /// The parameters of a request for a whole open file.
    pub fn whole(&self, name: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) }, "range": self.range(name, 0..self.text(name).len()) })
    }

    /// The parameters of a request at the `|` in `marked`, a unique part of an open file.
    pub fn at(&self, name: &str, marked: &str) -> Value {
        let start = self.text(name).find(&marked.replace('|', "")).expect("the file has the text");
        let position = self.position(name, start + marked.find('|').unwrap());
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position })
    }

    pub fn edit(&mut self, name: &str, range: Range<usize>, new: &str) {
        let change = json!({ "range": self.range(name, range.clone()), "text": new });
        let uri = self.uri(name);
        let (text, version) = self.documents.get_mut(name).unwrap();
        text.replace_range(range, new);
        *version += 1;
        let params = json!({ "textDocument": { "uri": uri, "version": *version }, "contentChanges": [change] });
        self.notify("textDocument/didChange", params);
    }

    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.text(name).find(old).expect("the file has the text");
        self.edit(name, start..start + old.len(), new);
    }

    pub fn append(&mut self, name: &str, new: &str) {
        let end = self.text(name).len();
        self.edit(name, end..end, new);
    }

    /// The last diagnostics of each file that has any.
    pub fn diagnostics(&self) -> BTreeMap<String, Value> {
        let all = self.heard("textDocument/publishDiagnostics");
        let mut last: BTreeMap<_, _> =
            all.map(|it| (self.name(&it["uri"]), it["diagnostics"].clone())).collect();
        last.retain(|_, diagnostics| *diagnostics != json!([]));
        last
    }

    /// `NAME:LINE:CHARACTER` for each diagnostic, counted from 0.
    pub fn diagnostic_places(&self) -> Vec<String> {
        let files = self.diagnostics().into_iter();
        let places = files.flat_map(|(name, all)| {
            all.as_array()
                .unwrap()
                .iter()
                .map(|it| format!("{name}:{}", start(&it["range"])))
                .collect::<Vec<_>>()
        });
        places.collect()
    }

    /// `NAME:LINE:CHARACTER` for each location or link, counted from 0.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let place = |it: &Value| match it.get("targetUri") {
            Some(uri) => format!("{}:{}", self.name(uri), start(&it["targetSelectionRange"])),
            None => format!("{}:{}", self.name(&it["uri"]), start(&it["range"])),
        };
        locations.as_array().into_iter().flatten().map(place).collect()
    }

    pub fn root_of(&mut self, name: &str) -> String {
        let status = self.request("tdls/status", self.document(name));
        self.name(&status["root"])
    }

    /// Waits for the server to end, with its input still open.
    pub fn exit_code(&mut self) -> Option<i32> {
        while self
            .inbox
            .recv_timeout(PATIENCE)
            .map_err(|it| assert_eq!(it, mpsc::RecvTimeoutError::Disconnected))
            .is_ok()
        {}
        self.process.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn start(range: &Value) -> String {
    format!("{}:{}", range["start"]["line"], range["start"]["character"])
}

fn read_message(output: &mut BufReader<impl Read>) -> Option<Value> {
    let headers: Vec<_> =
        output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|line| line.strip_prefix("Content-Length: "))?;
    let mut body = vec![0; length.parse().unwrap()];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
