//! `report` and `compat plot_liveness`: the file and the server. `cargo xtask page` tests what a
//! browser makes of them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use crate::live::KERNEL;
use crate::support::{Scratch, assert_contains, fields_of, isascope, sample};

const PATIENCE: Duration = Duration::from_secs(30);

/// The program, serving on a free port until the test ends.
struct Served {
    child: Child,
    address: String,
    token: String,
    terminal: mpsc::Receiver<String>,
}

impl Served {
    fn start(arguments: &str) -> Self {
        Self::of(arguments, &sample("gemm.s.live"))
    }

    fn of(arguments: &str, input: &Path) -> Self {
        let mut run = isascope(arguments).arg("--port=0").arg(input);
        let mut child = run.command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let ((sender, terminal), stderr) =
            (mpsc::channel(), BufReader::new(child.stderr.take().unwrap()));
        thread::spawn(move || {
            stderr.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        let (mut served, mut line) =
            (Self { child, address: String::new(), token: String::new(), terminal }, String::new());
        BufReader::new(served.child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        served.address = line.split('/').nth(2).unwrap().to_owned();
        served.token = line.split('/').nth(3).unwrap().to_owned();
        assert!(served.address.starts_with("127.0.0.1:"), "{line}");
        served
    }

    fn send(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    /// The status and the body.
    fn ask(&self, request: &str) -> (u16, String) {
        let mut answer = String::new();
        self.send(request).read_to_string(&mut answer).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
    }

    fn request(&self, method_and_path: &str, host: &str) -> (u16, String) {
        let method_and_path = method_and_path.replacen('/', &format!("/{}/", self.token), 1);
        self.ask(&format!("{method_and_path} HTTP/1.1\r\nHost: {host}\r\n\r\n"))
    }

    fn document(&self, name: &str) -> Value {
        let (status, body) = self.request(&format!("GET /data/{name}"), "localhost");
        assert_eq!(status, 200, "{name}");
        serde_json::from_str(&body).unwrap()
    }

    /// Waits until the last is listed.
    fn rows(&self) -> Vec<Value> {
        let mut answers = std::iter::repeat_with(|| self.document("rows/0"));
        let whole = answers.find(|answer| answer["isDone"] == true).unwrap();
        whole["items"].as_array().unwrap().clone()
    }

    /// Waits for a line on the terminal that has some text in it.
    #[track_caller]
    fn hears(&self, text: &str) {
        let mut lines = std::iter::from_fn(|| self.terminal.recv_timeout(PATIENCE).ok());
        assert!(lines.any(|line| line.contains(text)), "{text}");
    }

    fn first_kernel(&self) -> Value {
        self.document(&format!("kernel/{}", self.rows()[0]["key"].as_str().unwrap()))
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn the_served_page_is_the_saved_one() {
    let scratch = Scratch::new();
    isascope("report -o").arg(scratch.path("a.html")).arg(sample("gemm.s.live")).stdout();
    let saved = fs::read_to_string(scratch.path("a.html")).unwrap();
    assert_contains(&saved, &["<title>gemm.s.live</title>", "default-src 'none'"]);
    let served = Served::start("report --serve");
    assert_eq!(served.request("GET /", &served.address), (200, saved));
    assert_eq!(served.request("HEAD /?a", &served.address), (200, String::new()));
}

#[test]
fn the_drop_in_is_dark_and_has_the_originals_port() {
    let served = Served::start("compat plot_liveness --filter_comments");
    assert_contains(&served.request("GET /", "localhost").1, &["lang=\"en\" data-theme=\"dark\""]);
    assert_contains(&isascope("compat plot_liveness -h").stdout(), &["[default: 8050]"]);
}

#[test]
fn only_requests_that_name_this_machine_are_answered() {
    let served = Served::start("report --serve");
    for host in ["localhost:9000", "LOCALHOST", "[::1]:9000"] {
        assert_eq!(served.request("GET /", host).0, 200, "{host}");
    }
    for host in ["other.test", "localhost.test:80", "localhost:80.test", "localhost\r\nHost: a"] {
        assert_eq!(served.request("GET /", host), (403, "403 Forbidden".to_owned()), "{host}");
    }
    assert_eq!(served.ask("GET / HTTP/1.0\r\n\r\n").0, 403);
}

#[test]
fn nothing_is_served_without_the_token_which_differs_for_each_run() {
    let [served, other] = [(); 2].map(|()| Served::of("report --serve", &sample("filters.cubin")));
    assert!(served.token.len() >= 32 && served.token != other.token);
    for start in ["", &format!("/{}", other.token), &format!("/{}", &served.token[1..])] {
        for path in ["/", "/data/rows/0"] {
            let (status, body) =
                served.ask(&format!("GET {start}{path} HTTP/1.1\r\nHost: localhost\r\n\r\n"));
            assert!(status == 404 && !body.contains(&served.token), "{start}{path}");
        }
    }
}

#[test]
fn nothing_but_the_page_is_served() {
    let served = Served::start("report --serve");
    for path in ["/Cargo.toml", "/../Cargo.toml", "/gemm.s.live"] {
        assert_eq!(served.request(&format!("GET {path}"), "localhost").0, 404);
    }
    assert_eq!(served.request("POST /", "localhost").0, 405);
}

#[test]
fn kernels_are_served_to_this_machine_alone_and_only_by_their_keys() {
    let served = Served::of("report --serve --arch sm_90 --kind cubin", &sample("spill.fatbin"));
    assert_eq!(fields_of(&served.rows(), "name target"), ["tally sm_90", "reverse sm_90"]);
    assert_eq!(served.first_kernel()["about"]["name"], "tally");
    assert_eq!(served.request("GET /data/rows/0", "other.test").0, 403);
    for name in ["", "rows/x", "../Cargo.toml", "kernel/../../Cargo.toml", "spill.cu"] {
        assert_eq!(served.request(&format!("GET /data/{name}"), "localhost").0, 404, "{name}");
    }
    assert_contains(&served.document("kernel/spill.cu").to_string(), &["no such kernel"]);
}

#[test]
fn source_text_can_be_left_out() {
    let holds_source = |arguments| {
        let kernel = Served::of(arguments, &sample("filters.cubin")).first_kernel();
        kernel.to_string().contains("signal[t + threadIdx.x]")
    };
    assert!(holds_source("report --serve"));
    assert!(!holds_source("report --serve --no-source"));
}

#[test]
fn a_saved_page_says_when_it_leaves_kernels_out() {
    let report = |flags: &str| {
        isascope(&format!("report --arch sm_90 --kind cubin {flags}")).arg(sample("spill.fatbin"))
    };
    let (whole, part) = (report("").stdout(), report("--max-kernels 1").finish());
    assert_contains(&part.stderr, &["holds the worst 1 of 2 kernels in full", "--max-kernels"]);
    assert!(part.status == 0 && part.stdout.len() < whole.len());
}

#[test]
fn a_comparison_is_a_page_by_its_extension() {
    let scratch = Scratch::new();
    let builds = [sample("spill.fatbin"), sample("reduce.fatbin")];
    isascope("diff -o").arg(scratch.path("a.html")).arg(&builds[0]).arg(&builds[1]).stdout();
    let page = fs::read_to_string(scratch.path("a.html")).unwrap();
    assert_contains(&page, &["<title>spill.fatbin", "reduce.fatbin</title>", "default-src 'none'"]);
}

#[test]
fn idle_and_malformed_connections_hold_up_no_other() {
    let served = Served::start("report --serve");
    let _idle = Vec::from_iter(["", "GET / HT"].repeat(20).iter().map(|start| served.send(start)));
    drop(served.send("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"));
    assert_eq!(served.ask("\x16\x03\x01 no request\r\n\r\n").0, 400);
    assert_eq!(served.ask(&format!("GET / HTTP/1.1\r\nCookie: {}", "a".repeat(70_000))).0, 431);
    assert_eq!(served.request("GET /", "localhost").0, 200);
}

#[test]
fn a_port_that_is_taken_is_reported() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    for (command, status) in [("report --serve", 2), ("compat plot_liveness", 1)] {
        let outcome = isascope(&format!("{command} --port {port}")).stdin(KERNEL).finish();
        assert_eq!((outcome.status, outcome.stdout.as_str()), (status, ""));
        assert_contains(&outcome.stderr, &[&format!("port {port} of 127.0.0.1"), "--port"]);
    }
}

#[test]
fn the_input_is_never_overwritten() {
    let scratch = Scratch::new();
    let input = scratch.write("k.live", KERNEL);
    assert_contains(&isascope("report -o").arg(&input).arg(&input).error(), &["also an input"]);
    assert_eq!(fs::read_to_string(input).unwrap(), KERNEL);
}

#[test]
fn what_a_server_finds_late_reaches_the_terminal_too() {
    let scratch = Scratch::new();
    let text =
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\ns_nop 0\n.long 0xffffffff\ns_endpgm\n";
    scratch.write("a.s", text);
    scratch.write("b.cubin", b"\x7fELF\x02\x01\x01");
    let served = Served::of(
        &format!("report --serve {}", scratch.path("a.s").display()),
        &scratch.path("b.cubin"),
    );
    served.hears("b.cubin");
    served.hears("unknown");
}

#[test]
fn a_half_written_build_leaves_a_watched_file_as_it_was() {
    let (scratch, whole) = (Scratch::new(), fs::read(sample("spill.fatbin")).unwrap());
    let (input, page) = (scratch.write("k.fatbin", &whole), scratch.path("k.html"));
    let served = Served::of(&format!("report --watch --serve -o {}", page.display()), &input);
    let before = fs::read(&page).unwrap();
    scratch.write("k.fatbin", &whole[..3000]);
    served.hears("the report is stale");
    assert!(fs::read(&page).unwrap() == before);
    scratch.write("k.fatbin", fs::read(sample("reduce.fatbin")).unwrap());
    served.hears("the report is up to date");
    assert!(fs::read(&page).unwrap() != before);
}
