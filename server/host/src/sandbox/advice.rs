//! What to do on this very system when a back end does not start.

use std::fs;
use std::path::Path;

#[derive(Default)]
struct Machine {
    /// From `os-release`: the distribution, then those that it is like.
    ids: Vec<String>,
    version: String,
    is_container: bool,
    is_wsl: bool,
}

impl Machine {
    fn this() -> Self {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        Self {
            is_container: ["/.dockerenv", "/run/.containerenv"]
                .iter()
                .any(|it| Path::new(it).exists()),
            is_wsl: read("/proc/sys/kernel/osrelease").contains("microsoft"),
            ..Self::from_release(&read("/etc/os-release"))
        }
    }

    fn from_release(release: &str) -> Self {
        let field = |name| {
            let value = release.lines().find_map(|line| line.strip_prefix(name));
            value.unwrap_or_default().trim_matches(['"', '\''])
        };
        let ids = [field("ID="), field("ID_LIKE=")].into_iter().flat_map(str::split_whitespace);
        let ids = ids.map(str::to_owned).collect();
        Self { ids, version: field("VERSION_ID=").to_owned(), ..Self::default() }
    }

    fn is_before(&self, id: &str, version: f32) -> bool {
        self.ids.first().is_some_and(|it| it == id)
            && self.version.parse().is_ok_and(|own: f32| own < version)
    }

    #[cfg(any(target_os = "linux", test))]
    fn for_overlay(&self) -> String {
        let install = self.ids.iter().find_map(|id| match id.as_str() {
            "debian" | "ubuntu" => Some("sudo apt install bubblewrap"),
            "fedora" => Some("sudo dnf install bubblewrap"),
            "arch" => Some("sudo pacman -S bubblewrap"),
            "suse" => Some("sudo zypper install bubblewrap"),
            "alpine" => Some("apk add bubblewrap"),
            "nixos" => Some("nix profile install nixpkgs#bubblewrap"),
            "guix" => Some("guix install bubblewrap"),
            _ => None,
        });
        let needs = "That needs bubblewrap 0.11 or later and user namespaces";
        if self.is_container {
            format!("{needs}, which a container does not get by default")
        } else if self.is_before("ubuntu", 25.0) {
            format!(
                "{needs}. Ubuntu {} has an older one: build it yourself, and give it an AppArmor profile that allows `userns`",
                self.version
            )
        } else if self.is_before("debian", 13.0) {
            format!(
                "{needs}. Debian {} has an older one: build it yourself, or take conda-forge's",
                self.version
            )
        } else {
            install.map_or(needs.to_owned(), |install| format!("{needs}: `{install}`"))
        }
    }

    fn for_copy(&self) -> String {
        let how = if self.is_wsl {
            "run `wsl --update` in Windows"
        } else if self.is_container {
            "the host's kernel counts, and Docker must be 23 or later"
        } else if self.is_before("ubuntu", 23.0) {
            "install the newer kernel, `linux-generic-hwe-22.04`"
        } else {
            "`landlock` must be in /sys/kernel/security/lsm, which the kernel's `lsm=` option sets"
        };
        format!("Landlock needs Linux 5.19 or later: {how}")
    }
}

#[cfg(target_os = "linux")]
pub(super) fn for_overlay() -> String {
    Machine::this().for_overlay()
}

pub(super) fn for_copy() -> String {
    match cfg!(target_os = "linux") {
        true => Machine::this().for_copy(),
        false => "Seatbelt needs macOS, and an editor that is not in a sandbox itself".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_gets_its_own_advice() {
        for (release, advice) in [
            ("ID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"24.04\"", "AppArmor"),
            ("ID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"26.04\"", "apt install"),
            ("ID=debian\nVERSION_ID=\"12\"", "Debian 12 has an older one"),
            ("ID=rocky\nID_LIKE=\"rhel centos fedora\"\nVERSION_ID=\"10.0\"", "dnf install"),
            ("ID=nixos", "nixpkgs#bubblewrap"),
        ] {
            let said = Machine::from_release(release).for_overlay();
            assert!(said.contains(advice), "{said}");
        }
        let container = Machine { is_container: true, ..Machine::from_release("ID=arch") };
        assert!(!container.for_overlay().contains("pacman"));
        assert!(container.for_copy().contains("Docker"));
        assert!(Machine { is_wsl: true, ..Machine::default() }.for_copy().contains("wsl --update"));
    }
}
