//! The system calls that reach past Landlock.

use std::collections::BTreeMap;
use std::io;

use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// A call, and the conditions on its arguments that must all hold for it to be denied.
type Denial = (libc::c_long, Vec<(u8, SeccompCmpOp, libc::c_int)>);

/// The same calls have a second number for the x32 programs that some kernels run.
const X32: i64 = 0x4000_0000;

/// Landlock's rules for ports cannot tell loopback from the internet, nor a test's own server from
/// the user's database. So without `network` there is no socket for either.
pub(super) fn restrict_sockets(network: bool, unix: bool) -> io::Result<()> {
    let mut families = vec![libc::AF_NETLINK];
    families.extend([libc::AF_INET, libc::AF_INET6].iter().filter(|_| network));
    families.extend(unix.then_some(libc::AF_UNIX));
    let mut denials = vec![
        (libc::SYS_socket, families.into_iter().map(|family| (0, Ne, family)).collect()),
        // Only for listing the machine's addresses.
        (libc::SYS_socket, vec![(0, Eq, libc::AF_NETLINK), (2, Ne, libc::NETLINK_ROUTE)]),
        (libc::SYS_socketpair, vec![(0, Ne, libc::AF_UNIX)]),
    ];
    // A pair of these kinds can send to any address.
    for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW].into_iter().filter(|_| !unix) {
        denials.push((libc::SYS_socketpair, vec![(1, MaskedEq(0xf), kind)]));
    }
    deny(denials, libc::ENETUNREACH)?;
    // It makes sockets with no call that this filter would see.
    deny(vec![(libc::SYS_io_uring_setup, Vec::new())], libc::ENOSYS)
}

/// The user's keyrings and System V objects, and truncation where Landlock does not cover it.
pub(super) fn restrict_the_rest(covers_truncation: bool) -> io::Result<()> {
    use libc::*;
    let calls = [
        SYS_add_key,
        SYS_keyctl,
        SYS_request_key,
        SYS_shmget,
        SYS_shmat,
        SYS_shmctl,
        SYS_msgget,
        SYS_msgsnd,
        SYS_msgrcv,
        SYS_msgctl,
        SYS_semget,
        SYS_semop,
        SYS_semtimedop,
        SYS_semctl,
    ];
    let mut denials: Vec<Denial> = calls.into_iter().map(|call| (call, Vec::new())).collect();
    if !covers_truncation {
        // The flags of `openat2` are out of a filter's sight.
        denials.extend([(SYS_truncate, Vec::new()), (SYS_openat2, Vec::new())]);
        // Neither of these modes needs the right to write.
        for mode in [O_RDONLY, O_ACCMODE] {
            let empties = |at| vec![(at, MaskedEq((O_ACCMODE | O_TRUNC) as u64), mode | O_TRUNC)];
            denials.push((SYS_openat, empties(2)));
            #[cfg(target_arch = "x86_64")]
            denials.push((SYS_open, empties(1)));
        }
    }
    deny(denials, ENOSYS)
}

fn deny(denials: Vec<Denial>, error: libc::c_int) -> io::Result<()> {
    let program = compile(denials, error).map_err(io::Error::other)?;
    seccompiler::apply_filter(&program).map_err(io::Error::other)
}

fn compile(denials: Vec<Denial>, error: libc::c_int) -> Result<BpfProgram, BackendError> {
    let mut calls = BTreeMap::<i64, Vec<SeccompRule>>::new();
    for (call, conditions) in denials {
        let conditions = conditions.into_iter().map(|(at, test, value)| {
            SeccompCondition::new(at, SeccompCmpArgLen::Dword, test, value as u64)
        });
        let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
        // A call with no rules is always denied.
        let rule = (!conditions.is_empty()).then(|| SeccompRule::new(conditions)).transpose()?;
        calls.entry(call).or_default().extend(rule);
        calls.insert(call | X32, Vec::new());
    }
    let (denied, machine) =
        (SeccompAction::Errno(error as u32), std::env::consts::ARCH.try_into()?);
    SeccompFilter::new(calls, SeccompAction::Allow, denied, machine)?.try_into()
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::{UnixDatagram, UnixStream};

    use rustix::fs::{Mode, OFlags, open};

    /// A filter holds for one thread, so this can play an older kernel.
    #[test]
    fn what_an_older_landlock_misses_is_denied() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "text").unwrap();
        let confined = || {
            super::restrict_sockets(false, false).unwrap();
            super::restrict_the_rest(false).unwrap();
            assert!(open(file.path(), OFlags::RDONLY | OFlags::TRUNC, Mode::empty()).is_err());
            assert_eq!(std::fs::read_to_string(&file).unwrap(), "text");
            assert!(UnixDatagram::unbound().is_err() && UnixDatagram::pair().is_err());
            assert!(std::net::TcpListener::bind("127.0.0.1:0").is_err());
            assert!(UnixStream::pair().is_ok());
        };
        std::thread::scope(|scope| scope.spawn(confined).join().unwrap());
    }
}
