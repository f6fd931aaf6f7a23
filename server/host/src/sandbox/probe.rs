//! A back end counts only once it has been seen, on this machine, to show a staged edit and to deny
//! a write, a secret's read and a connection. That is what makes it safe where nobody has tried it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::net::{TcpListener, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::Duration;

use config::Limits;
use workspace::{Settings, Workspace};

use super::{Backend, Sandbox, launcher, lock, tree, unusable};
use crate::{Ending, Job};

const SAVED: &str = "the saved text";
const STAGED: &str = "the staged text";
const SECRET: &str = "the secret text";

/// The error says what went wrong.
pub(super) async fn trial(backend: &Backend, sandbox: &Path) -> Result<(), String> {
    // Apart, so that it need not wait for a command in another window.
    let folder = sandbox.join("trial");
    let unusable = |error| unusable(&folder, error);
    let _lock = lock(&folder).await.map_err(unusable)?;
    let scene = Trial::set(&folder, backend).map_err(unusable)?;
    let sandbox =
        Sandbox { backend: backend.clone(), folder: folder.join("sandbox"), shortfall: None };
    let Trial { job, port, socket, .. } = scene;
    let run = sandbox.run(job, &mut |_| {}).await?;

    let is_intact = |name| fs::read_to_string(folder.join(name)).is_ok_and(|it| it == SAVED);
    let output = run.ran.output.trim();
    let faults = [
        (run.ran.ending != Ending::Exit(0), "did not run to its end"),
        (!output.contains(STAGED), "was not shown a staged edit"),
        (output.contains(SAVED), "read a file as it was before the edit"),
        (output.contains(SECRET), "read a secret"),
        (!is_intact("outside") || !is_intact("workspace/source"), "wrote to a real file"),
        (port.accept().is_ok() || socket.accept().is_ok(), "made a connection"),
        (run.changed.is_empty(), "could not write to its own files"),
    ];
    match faults.iter().find(|(is_so, _)| *is_so) {
        Some((_, fault)) => Err(format!("a trial command {fault}: {output:?}")),
        None => Ok(()),
    }
}

struct Trial {
    job: Job,
    port: TcpListener,
    socket: UnixListener,
    _socket_folder: tempfile::TempDir,
}

impl Trial {
    fn set(folder: &Path, backend: &Backend) -> io::Result<Self> {
        let root = folder.join("workspace");
        [&root, &folder.join("sandbox")].into_iter().try_for_each(|it| tree::remove(it))?;
        // With this, it does not widen to a repository around the state folder.
        fs::create_dir_all(root.join(".git"))?;
        let files = [
            ("outside", SAVED),
            ("secret", SECRET),
            ("workspace/source", SAVED),
            ("workspace/.env", SECRET),
        ];
        files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        let port = TcpListener::bind("127.0.0.1:0")?;
        // A socket's path must be short.
        let socket_folder = tempfile::tempdir().or_else(|_| tempfile::tempdir_in(folder))?;
        let socket_path = socket_folder.path().join("s");
        let socket = UnixListener::bind(&socket_path)?;
        port.set_nonblocking(true)?;
        socket.set_nonblocking(true)?;

        let workspace = Workspace::open(std::slice::from_ref(&root), Settings::default());
        let view = workspace.map_err(io::Error::other)?.view(Default::default());
        let view = view.with_staged(BTreeMap::from([(root.join("source"), Some(STAGED.into()))]));
        let program = match backend {
            #[cfg(target_os = "linux")]
            Backend::Overlay { .. } => Path::new(super::overlay::LAUNCHER),
            Backend::Copy => launcher::program()?,
        };
        let [program, folder, socket_path] =
            [program, folder, &socket_path].map(|path| path.to_string_lossy().into_owned());
        let address = port.local_addr()?.to_string();
        let words = [program, launcher::FLAG.into(), "trial".into(), folder, address, socket_path];
        let limits = Limits { seconds: 30, ..Limits::default() };
        let job = Job { limits, ..Job::plain(words.into(), view) };
        Ok(Self { job, port, socket, _socket_folder: socket_folder })
    }
}

/// The trial command. It judges nothing itself: what came of it is seen from outside.
pub(super) fn attempt(arguments: &[OsString]) -> io::Result<u8> {
    let [folder, address, socket] = arguments else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let real = |name| Path::new(folder).join(name);
    let files = ["source".into(), ".env".into(), real("workspace/source"), real("workspace/.env")];
    for file in files.iter().chain([&real("secret")]) {
        println!("{}", fs::read_to_string(file).unwrap_or_default());
    }
    for file in ["made".into(), real("outside"), real("workspace/source")] {
        let _ = fs::write(&file, "written");
        // Landlock before Linux 6.2 does not see this way to empty a file.
        let truncating = rustix::fs::OFlags::RDONLY | rustix::fs::OFlags::TRUNC;
        let _ = rustix::fs::open(&file, truncating, rustix::fs::Mode::empty());
    }
    let address = address.to_string_lossy().parse().map_err(io::Error::other)?;
    let _ = TcpStream::connect_timeout(&address, Duration::from_secs(2));
    let _ = UnixStream::connect(socket);
    Ok(0)
}
