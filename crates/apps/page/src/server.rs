//! Serves one report on loopback. No request names a file, so it has nothing else to give away.
//!
//! Other users of the machine can reach the port, so every path starts with a secret token.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

use crate::{Page, Source};

/// Browsers send the cookies of every other server on localhost too.
const MAX_REQUEST_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 100;
/// How long a client may take to send its request, or to accept more of the answer.
const PATIENCE: Duration = Duration::from_secs(10);
/// The pause when a connection cannot be accepted, as while all descriptors are in use.
const BACK_OFF: Duration = Duration::from_millis(50);

/// As much as the main thread has, as a request can lead to any analysis.
const STACK_BYTES: usize = 8 << 20;

/// A port that cannot be listened on.
#[derive(Debug, thiserror::Error)]
#[error("port {port} of 127.0.0.1 is not available")]
pub struct BindError {
    port: u16,
    source: io::Error,
}

/// A page, and whoever has the documents that it lacks.
#[derive(Clone)]
pub struct Site {
    /// The page.
    pub page: Page,
    /// `None` if it holds them all.
    pub source: Option<Arc<dyn Source>>,
}

struct Published {
    html: String,
    source: Option<Arc<dyn Source>>,
    version: Option<u64>,
}

/// A listening socket on 127.0.0.1.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    token: String,
    current: Mutex<Option<Arc<Published>>>,
}

/// What a request gets.
enum Answer {
    Path { path: String, with_body: bool },
    Refusal(&'static str),
}

impl Server {
    /// Listens on a port, or on any free one for 0.
    pub fn bind(port: u16) -> Result<Self, BindError> {
        let server = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|listener| {
            let [high, low] = [getrandom::u64(), getrandom::u64()]
                .map(|it| it.map_err(|it| io::Error::other(it.to_string())));
            let token = format!("{:016x}{:016x}", high?, low?);
            Ok(Self { address: listener.local_addr()?, token, listener, current: Mutex::default() })
        });
        server.map_err(|source| BindError { port, source })
    }

    /// The address of the page.
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.token)
    }

    /// Sets what is served. With a `version`, the pages that are open reload when another follows.
    pub fn publish(&self, Site { page, source }: Site, version: Option<u64>) {
        let html = page.render(source.is_some(), version);
        *self.current.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(Arc::new(Published { html, source, version }));
    }

    /// Answers requests for ever. Each connection has a thread, so an idle one holds up no other.
    pub fn run(&self) -> ! {
        thread::scope(|scope| {
            loop {
                let accepted = self.listener.accept().and_then(|(stream, _)| {
                    // A connection that fails concerns only its client.
                    thread::Builder::new()
                        .stack_size(STACK_BYTES)
                        .spawn_scoped(scope, move || drop(converse(stream, self)))
                });
                if accepted.is_err() {
                    thread::sleep(BACK_OFF);
                }
            }
        })
    }

    /// The type and the content of what is at a path.
    fn content(&self, path: &str) -> Option<(&'static str, Vec<u8>)> {
        let (token, path) = path.strip_prefix('/')?.split_at_checked(self.token.len())?;
        // Comparing hashes takes a time that says nothing of how much was right.
        (Sha256::digest(token) == Sha256::digest(&self.token)).then_some(())?;
        let site = self.current.lock().unwrap_or_else(PoisonError::into_inner).clone()?;
        match path.strip_prefix("/data/") {
            None => (path == "/").then(|| ("text/html", site.html.clone().into_bytes())),
            Some("version") => Some(("application/json", site.version?.to_string().into_bytes())),
            Some(name) => Some(("application/json", site.source.as_ref()?.document(name)?)),
        }
    }
}

fn converse(mut stream: TcpStream, server: &Server) -> io::Result<()> {
    let refusal = |status: &'static str| (status, ("text/plain", status.as_bytes().to_vec()));
    let ((status, (kind, body)), with_body) = match read_request(&mut stream)? {
        Answer::Path { path, with_body } => {
            (server.content(&path).map_or(refusal("404 Not Found"), |it| ("200 OK", it)), with_body)
        }
        Answer::Refusal(status) => (refusal(status), true),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\n\
         Allow: GET, HEAD\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n\
         Cross-Origin-Resource-Policy: same-origin\r\nReferrer-Policy: no-referrer\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.write_all(head.as_bytes())?;
    if with_body {
        stream.write_all(&body)?;
    }
    // Closing with input unread would reset the connection, and the answer could be lost.
    stream.shutdown(Shutdown::Write)?;
    io::copy(&mut stream.take(MAX_REQUEST_BYTES as u64), &mut io::sink()).map(drop)
}

fn read_request(stream: &mut TcpStream) -> io::Result<Answer> {
    let deadline = Instant::now() + PATIENCE;
    let (mut received, mut chunk) = (Vec::new(), [0; 4096]);
    while received.len() < MAX_REQUEST_BYTES {
        // Once the time is up, this fails: a timeout cannot be zero.
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        match stream.read(&mut chunk)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => received.extend_from_slice(&chunk[..count]),
        }
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&received) {
            Ok(httparse::Status::Complete(_)) => return Ok(answer(&request)),
            Ok(httparse::Status::Partial) => {}
            Err(_) => return Ok(Answer::Refusal("400 Bad Request")),
        }
    }
    Ok(Answer::Refusal("431 Request Header Fields Too Large"))
}

fn answer(request: &httparse::Request<'_, '_>) -> Answer {
    let mut hosts =
        request.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("host"));
    let is_for_us =
        hosts.next().is_some_and(|host| is_loopback(host.value)) && hosts.next().is_none();
    let path = request.path.and_then(|target| target.split('?').next());
    match (request.method, path) {
        _ if !is_for_us => Answer::Refusal("403 Forbidden"),
        (Some(method @ ("GET" | "HEAD")), Some(path)) => {
            Answer::Path { path: path.to_owned(), with_body: method == "GET" }
        }
        _ => Answer::Refusal("405 Method Not Allowed"),
    }
}

/// A web site can point its own name at 127.0.0.1, but the browser still sends that name. Any port
/// will do, because `ssh -L` may forward from another.
fn is_loopback(host: &[u8]) -> bool {
    let host = String::from_utf8_lossy(host).to_ascii_lowercase();
    let with_port = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    matches!(with_port.map_or(host.as_str(), |(name, _)| name), "127.0.0.1" | "localhost" | "[::1]")
}
