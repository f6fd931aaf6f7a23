//! The profile for macOS's `sandbox-exec`. Of two rules that match, the later one holds.

use std::ffi::OsString;
use std::path::Path;

use super::Files;

/// What any program needs in order to start others, and to learn of the machine and the user.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "sysctl.") (sysctl-name "kern.argmax" "kern.boottime" "kern.hostname" "kern.maxfilesperproc"
  "kern.maxproc" "kern.ngroups" "kern.secure_kernel" "kern.usrstack64" "kern.version" "vm.loadavg"))
(allow ipc-posix-sem)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.bsd.dirhelper"))
(allow file-read-metadata)
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/dtracehelper") (subpath "/dev/fd"))
"#;
/// Names and certificates are the business of the system's services.
const NETWORK: &str = r#"(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.ocspd" "com.apple.networkd"
  "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))
"#;

pub(super) fn profile(files: &Files, network: bool) -> String {
    let mut profile = BASE.to_owned();
    // Outer paths first, so that the rule for the nearest one holds.
    let read = files.read.iter().map(|path| (Path::new(path), false));
    let mut rules: Vec<_> = read.chain(files.except.iter().map(|it| (it.as_ref(), true))).collect();
    rules.sort();
    for (path, is_denied) in rules {
        let rule = if is_denied { "deny" } else { "allow" };
        let path = subpath(&path.into());
        profile += &format!("({rule} file-read-data file-read-xattr file-map-executable {path})\n");
    }
    for path in files.write.iter().map(subpath) {
        profile += &format!(
            "(allow file-read-data file-read-xattr file-map-executable file-write* {path})\n"
        );
        profile += &format!("(allow network-bind network-inbound network-outbound {path})\n");
    }
    profile + "(allow system-socket (socket-domain AF_UNIX))\n" + if network { NETWORK } else { "" }
}

fn subpath(path: &OsString) -> String {
    format!("(subpath \"{}\")", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exception_follows_its_folder_and_a_name_stays_text() {
        let files = Files {
            read: vec!["/usr/w/big".into(), "/usr".into()],
            except: vec!["/usr/w".into()],
            write: vec![r#"/c\") (allow default) ("#.into()],
        };
        let profile = profile(&files, false);
        let at = |path| profile.find(&format!("(subpath \"{path}\")")).unwrap();
        assert!(at("/usr") < at("/usr/w") && at("/usr/w") < at("/usr/w/big"));
        assert!(profile.contains(r#"(subpath "/c\\\") (allow default) (")"#));
        assert!(!profile.contains("remote ip"));
    }
}
