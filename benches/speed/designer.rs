//! Times the designer through a pseudo-terminal, from a byte sent to the last byte of its frame.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{BINARY, Sandbox};
use crate::{CLUSTER, percentile, script};

/// A frame is over when the terminal has been this quiet.
const QUIET: Duration = Duration::from_millis(25);

const ROWS: NonZeroU16 = NonZeroU16::new(48).unwrap();
const COLUMNS: NonZeroU16 = NonZeroU16::new(160).unwrap();
const DOWN: &str = "\x1b[B";
const END: &str = "\x1b[F";

struct Designer {
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<(Instant, Vec<u8>)>,
    screen: vt100::Parser,
    _terminal: Box<dyn MasterPty + Send>,
}

impl Designer {
    /// Also gives the time to the first frame.
    fn open(sandbox: &Sandbox, file: &str) -> (Self, Duration) {
        let pair = native_pty_system()
            .openpty(PtySize { rows: ROWS.get(), cols: COLUMNS.get(), ..PtySize::default() })
            .unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.arg(file);
        command.cwd(sandbox.path());
        command.env("NODEPLAN_CONFIG_DIR", tempfile::tempdir_in(sandbox.path()).unwrap().keep());
        let (mut reader, keys) = (pair.master.try_clone_reader().unwrap(), pair.master.take_writer().unwrap());
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send((Instant::now(), buffer[..length].to_vec()));
            }
        });
        let start = Instant::now();
        let child = pair.slave.spawn_command(command).unwrap();
        let mut designer =
            Self { child, keys, output, screen: vt100::Parser::new(ROWS, COLUMNS, 0), _terminal: pair.master };
        let mut end = designer.frame_end();
        while !designer.screen.screen().contents().contains("Max pods") {
            end = designer.frame_end();
        }
        (designer, end - start)
    }

    fn frame_end(&mut self) -> Instant {
        let first = self.output.recv_timeout(Duration::from_secs(5)).expect("a frame");
        let chunks: Vec<_> =
            [first].into_iter().chain(std::iter::from_fn(|| self.output.recv_timeout(QUIET).ok())).collect();
        chunks.iter().for_each(|(_, bytes)| self.screen.process(bytes));
        chunks[chunks.len() - 1].0
    }

    fn press(&mut self, keys: &str) -> Duration {
        let start = Instant::now();
        self.keys.write_all(keys.as_bytes()).unwrap();
        self.frame_end() - start
    }

    /// Nanoseconds on a CPU so far, over all its threads.
    fn cpu_time(&self) -> u64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.process_id().unwrap())).unwrap();
        let time = |path: std::path::PathBuf| {
            std::fs::read_to_string(path.join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
        };
        threads.filter_map(|thread| time(thread.unwrap().path())).sum()
    }
}

impl Drop for Designer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn measure(sandbox: &Sandbox) {
    let sizes = ["large", "xlarge", "2xlarge", "4xlarge"];
    let types: Vec<String> = ["m5", "m5a", "m6i", "c5", "r5"]
        .iter()
        .flat_map(|family| sizes.map(|size| format!("{family}.{size}")))
        .collect();
    let script = format!("'''\n#!/bin/bash\n{}'''", script(430));
    let designs = [
        ("AL2023", 1, format!("[[user_data.cloudinit_pre_nodeadm]]\ncontent = {script}")),
        ("AL2", 2, format!("ami_type = 'AL2_x86_64'\n[user_data]\npre_bootstrap_user_data = {script}")),
    ];
    for (platform, script_row, rest) in designs {
        sandbox.write("large.toml", format!("{CLUSTER}[node]\ninstance_types = {types:?}\n{rest}"));
        let size = sandbox.run(&["render", "large.toml"]).stdout.len();
        let first = percentile(&mut (0..15).map(|_| Designer::open(sandbox, "large.toml").1).collect::<Vec<_>>(), 0.5);
        println!("{:48} {first:9.2} ms", format!("first frame, {platform}, {size} bytes"));
        // Each way ends with a character typed, so that it draws a frame wherever the cursor starts.
        let to_script = format!("6{}\r{DOWN}{END} #", DOWN.repeat(script_row));
        for (place, way_there) in [("a field", "8\ra".to_string()), ("the script", to_script)] {
            let (mut designer, _) = Designer::open(sandbox, "large.toml");
            designer.press(&way_there);
            let typed = |index: usize| {
                if index % 3 == 2 { "\x7f".into() } else { char::from(b'a' + (index % 26) as u8).to_string() }
            };
            let mut times: Vec<Duration> = (0..300).map(|index| designer.press(&typed(index))).collect();
            let (median, slow) = (percentile(&mut times, 0.5), percentile(&mut times, 0.99));
            println!(
                "{:48} {median:9.2} ms  99th percentile {slow:.2} ms",
                format!("keystroke in {place}, {platform}")
            );
        }
    }
    let (designer, _) = Designer::open(sandbox, "large.toml");
    let before = designer.cpu_time();
    std::thread::sleep(Duration::from_secs(3));
    println!("{:48} {:9.2} ms", "CPU in 3 idle seconds", (designer.cpu_time() - before) as f64 / 1e6);
}
