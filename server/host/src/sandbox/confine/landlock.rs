//! Which files a process can open, by Linux's Landlock.

use std::path::{Path, PathBuf};
use std::{fs, io};

use landlock::{
    ABI, Access, AccessFs, LandlockStatus, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    make_bitflags, path_beneath_rules,
};

use super::Files;

/// The newest that this was written for. An older kernel enforces the part that it knows.
const WANTED: ABI = ABI::V9;
/// Landlock itself keeps a process from another's memory, environment and open files in `/proc`.
const ABOUT_THE_MACHINE: &[&str] =
    &["/proc", "/sys/devices/system", "/sys/fs/cgroup", "/sys/kernel/mm"];
/// No terminals: the user's own are among them.
const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

/// What this kernel's Landlock covers, of that which seccomp must otherwise forbid.
pub(super) struct Covered {
    pub truncation: bool,
    pub unix_sockets: bool,
}

pub(super) fn restrict(files: &Files) -> io::Result<Covered> {
    let except: Vec<_> = files.except.iter().map(Path::new).collect();
    let (mut whole, mut listed) = (Vec::new(), Vec::new());
    files.read.iter().for_each(|path| carve(path.as_ref(), &except, &mut whole, &mut listed));
    // Semaphores are files there. It cannot be listed, so others' files are not found.
    let shared_memory =
        Some("/dev/shm").filter(|it| !except.iter().any(|kept| kept.starts_with(it)));
    let on_files =
        make_bitflags!(AccessFs::{ReadFile | WriteFile | Truncate | MakeReg | RemoveFile});
    let (all, read) = (AccessFs::from_all(WANTED), AccessFs::from_read(WANTED));
    let status = (|| {
        Ruleset::default()
            .handle_access(all)?
            .scope(Scope::from_all(WANTED))?
            .create()?
            .add_rules(path_beneath_rules(whole, read))?
            .add_rules(path_beneath_rules(listed, AccessFs::ReadDir))?
            .add_rules(path_beneath_rules(ABOUT_THE_MACHINE, read))?
            .add_rules(path_beneath_rules(DEVICES, all))?
            .add_rules(path_beneath_rules(shared_memory, on_files))?
            .add_rules(path_beneath_rules(&files.write, all))?
            .restrict_self()
    })();
    match status.map_err(io::Error::other)?.landlock {
        // The first version lets no file be moved to another folder, which most builds do.
        LandlockStatus::Available { effective_abi: abi, .. } if abi >= ABI::V2 => {
            Ok(Covered { truncation: abi >= ABI::V3, unix_sockets: abi >= ABI::V9 })
        }
        _ => Err(io::Error::other("this kernel has no Landlock, or only its first version")),
    }
}

/// Landlock can only allow. So a folder with an exception in it is allowed entry by entry.
fn carve(path: &Path, except: &[&Path], whole: &mut Vec<PathBuf>, listed: &mut Vec<PathBuf>) {
    let inside: Vec<_> = except.iter().copied().filter(|it| it.starts_with(path)).collect();
    if inside.is_empty() {
        whole.push(path.to_owned());
    } else if !inside.contains(&path) {
        listed.push(path.to_owned());
        // A rule on a link would be one on its target.
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        for entry in entries.filter(|it| it.file_type().is_ok_and(|it| !it.is_symlink())) {
            carve(&entry.path(), &inside, whole, listed);
        }
    }
}
