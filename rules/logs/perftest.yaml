# Why ib_write_bw and its siblings stop. Their failed completions are in completions.yaml.
rules:
  - id: perftest-connect-failed
    summary: perftest could not connect its queue pair
    edition: 8
    scope: job
    severity: error
    log:
      - '(?<unconnected>)Failed to modify QP \d+ to RT[RS]'
      - "(?<unconnected>)Unable to Connect the HCA's through the link"
    yields_to: [gid-unusable]
    message: "{job.host}: perftest could not connect its queue pair to the peer's"
    why: >-
      On RoCE this step looks up the peer's GID. It fails if the GID is empty, is link-local across a router, or
      has no route. It also fails between an InfiniBand port and an Ethernet one.
    cost: The test stops before it sends anything.
    fix: >-
      Run show_gids on both hosts, and give each end `-x` with the RoCE v2 index that holds its port's IP address.
      Check that `ping -I INTERFACE PEER` works.
    asks: ["show_gids", "ip route"]
    variants:
      - when: "log.others matches \"*GID: 00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00*\" or log.before matches \"*GID: 00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00*\""
        message: "{job.host}: perftest could not connect, because the GID that it used is empty"
        why: >-
          A RoCE GID comes from an address of the port's interface. In a pod or container without an interface on
          that card, or at an unused index, it is all zeros.
        fix: >-
          Give `-x` an index that show_gids lists for the device. If it lists none, give the pod an interface on
          that card (macvlan, a virtual function or the host's network).
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
      - NVIDIA/nccl, docs/userguide/source/troubleshooting/networking_troubleshooting.rst
    tests:
      - log: ["Failed to modify QP 327 to RTR"]
        expect: fail
      - log: [" GID: 00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00", "Failed to modify QP 327 to RTR"]
        expect: fail
        says: empty
      - log: [" Unable to Connect the HCA's through the link"]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-empty-gid
    summary: perftest printed an empty GID, which explains a failure that follows
    edition: 8
    scope: job
    severity: harmless
    log: ' GID: 00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00'
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
    tests:
      - log: [" GID: 00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00"]
        expect: pass

  - id: perftest-gid-types-differ
    summary: The two ends of perftest chose GIDs of different IP versions
    edition: 8
    scope: job
    severity: error
    log: '(?<unconnected>)Found Incompatibility issue with GID types'
    yields_to: [gid-unusable]
    message: "{job.host}: one end chose an IPv4 GID, and the other an IPv6 one"
    why: The same index holds different kinds of address on the two hosts, or it is empty on one of them, or one port has no IPv4 address.
    cost: The test stops before it sends anything.
    fix: Run show_gids on both hosts, and give each end its own `-x`, for a RoCE v2 GID of the same IP version.
    asks: ["show_gids"]
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
      - NVIDIA/nccl, docs/userguide/source/troubleshooting/networking_troubleshooting.rst
    tests:
      - log: [" Found Incompatibility issue with GID types."]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-cannot-create-qp
    summary: perftest could not create a queue pair
    edition: 8
    scope: job
    severity: error
    log:
      - 'Unable to create QP\.'
      - 'Failed to create QP\.\s*$'
      - "Couldn't create rdma (?:new |old )?QP"
    yields_to: [libibverbs-memlock-low]
    message: "{job.host}: perftest could not create a queue pair"
    why: >-
      The verbs library and the loaded modules may be of different stacks, as after a kernel update under
      MLNX_OFED. Or the device lacks what was asked for, or the limit on locked memory is too low.
    cost: The test stops before it sends anything.
    fix: >-
      Check that the modules and libraries are of one release, and that `ulimit -l` is unlimited. On an adapter
      other than mlx5, try `--use_old_post_send`.
    asks: ["ofed_info -s", "uname -a", "ulimit -l", "dmesg"]
    variants:
      - when: log.before matches "*Requested QP size might be too big*"
        why: >-
          The driver had no memory for the queue. Its depth or inline size is too large, or the limit on locked
          memory is too low.
        fix: Check that `ulimit -l` is unlimited. Then lower the depth with `-t`, or the inline size with `-I`.
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
    tests:
      - log: ["Unable to create QP."]
        expect: fail
        says: could not create a queue pair
      - log: ["Failed to create QP."]
        expect: fail
      - log: ["Requested QP size might be too big. Try reducing TX depth and/or inline size.", "Failed to create QP."]
        expect: fail
        says: inline
      - log: ["Couldn't create rdma new QP - Operation not supported"]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-queue-hint
    summary: perftest's hint about a queue that it could not create
    edition: 8
    scope: job
    severity: harmless
    log: 'Requested QP size might be too big'
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
    tests:
      - log: ["Requested QP size might be too big. Try reducing TX depth and/or inline size."]
        expect: pass

  - id: perftest-cannot-create-cq
    summary: perftest could not create a completion queue
    edition: 8
    scope: job
    severity: error
    log: 'Couldn''t create (?:a receiver )?CQ\s*$'
    yields_to: [libibverbs-memlock-low]
    message: "{job.host}: the test could not create a completion queue"
    why: The limit on locked memory is usually too low. Otherwise the queue is deeper than the device allows.
    cost: The test stops before it sends anything.
    fix: >-
      Run `ulimit -l` inside the job. Set LimitMEMLOCK=infinity on slurmd or containerd, start the container with
      `--ulimit memlock=-1`, or raise memlock in /etc/security/limits.conf.
    asks: ["ulimit -l", "dmesg"]
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
      - NVIDIA/nccl, docs/userguide/source/troubleshooting/networking_troubleshooting.rst
    tests:
      - log: ["Couldn't create CQ"]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-registration-failed
    summary: perftest could not register its buffer
    edition: 8
    scope: job
    severity: error
    log: 'Couldn''t allocate MR(?: with error=(?<errno>\d+))?\s*$'
    yields_to: [libibverbs-memlock-low]
    message: "{job.host}: perftest could not register its buffer"
    why: >-
      The line does not tell the cause. With `--use_cuda`, it is usually a missing peer-memory module, or a GPU
      without GPUDirect RDMA. With host memory, it is a low limit on locked memory, or else a build of
      perftest that does not suit this driver.
    cost: The test stops before it sends anything.
    fix: >-
      Run the test as root with host memory and `ulimit -l unlimited`. If it still fails, try the distribution's
      own perftest. If only GPU memory fails, load nvidia_peermem, or add `--use_cuda_dmabuf` with the open
      kernel driver.
    asks: ["ulimit -l", "lsmod"]
    advice_from: verbs-registration-failed
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
      - https://github.com/linux-rdma/perftest/issues/26
      - https://github.com/linux-rdma/perftest/issues/126
      - https://github.com/linux-rdma/perftest/issues/346
    tests:
      - log: ["Couldn't allocate MR"]
        expect: fail
        says: locked memory
      - log: ["Couldn't allocate MR", "failed to create mr"]
        expect: fail
        says: a build of perftest
      - log: ["Couldn't allocate MR with error=14"]
        expect: fail
        says: nvidia_peermem
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-no-dmabuf
    summary: perftest was asked for DMA-BUF, which is not available
    edition: 8
    scope: job
    severity: error
    log:
      - 'DMA-BUF is not supported on this GPU'
      - 'OFED stack does not support DMA-BUF'
    message: "{job.host}: DMA-BUF is not available for the test"
    why: It needs NVIDIA's open kernel driver, a GPU with GPUDirect RDMA, and a recent kernel and RDMA driver.
    cost: The test stops before it sends anything.
    fix: Load nvidia_peermem and leave out `--use_cuda_dmabuf`, or install the open kernel driver.
    asks: ["cat /proc/driver/nvidia/version", "uname -r"]
    sources:
      - linux-rdma/perftest, src/cuda_memory.c and src/perftest_resources.c
      - NVIDIA/nccl, docs/userguide/source/troubleshooting/gpu_troubleshooting.rst
    tests:
      - log: ["DMA-BUF is not supported on this GPU"]
        expect: fail
      - log: ["OFED stack does not support DMA-BUF"]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-port-not-active
    summary: perftest was given a port that is not active
    edition: 8
    scope: job
    severity: error
    log: 'Port number (?<port>\d+) state is (?<state>Down|Init\w*|Armed|Nop)'
    message: "{job.host}: the test's port {log.port} is in the state {log.state}"
    why: Without `-d`, perftest takes the first device, which may not be the one with the cable.
    cost: The test stops at once.
    fix: Name an active port with `-d` and `-i`. If this is the right one, run hcaaudit on the host.
    asks: ["ibstat"]
    variants:
      - when: log.state matches "Init*"
        why: The port has a link, but no subnet manager has set it up.
        fix: Start a subnet manager on a switch or on one host, and check it with sminfo.
    sources:
      - linux-rdma/perftest, src/perftest_parameters.c
      - NVIDIA/nccl, docs/userguide/source/troubleshooting/networking_troubleshooting.rst
    tests:
      - log: [" Port number 1 state is Down"]
        expect: fail
      - log: [" Port number 1 state is Init"]
        expect: fail
        says: subnet manager
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-cannot-open-device
    summary: perftest could not open the device
    edition: 8
    scope: job
    severity: error
    log: "Couldn't get context for the device"
    yields_to: [perftest-port-not-active, libibverbs-abi-mismatch]
    message: "{job.host}: perftest could not open the RDMA device"
    why: >-
      Its file under /dev/infiniband is missing or denied, as it often is in a container, or the library does not
      fit the driver.
    cost: The test stops at once.
    fix: Run ibv_devinfo as the same user in the same place. In a container, give it /dev/infiniband.
    asks: ["ls -l /dev/infiniband", "ibv_devinfo"]
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
    tests:
      - log: [" Couldn't get context for the device"]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-server-not-reached
    summary: perftest's client could not reach its server over TCP
    edition: 8
    scope: job
    severity: error
    log: 'Couldn''t connect to (?<peer>[^\s:]+):(?<port>\d+)\s*$'
    message: "{job.host}: the client could not reach {log.peer} on TCP port {log.port}"
    why: The server was not started yet or had already ended, or a firewall blocks the port. No RDMA was tried.
    cost: The test stops before it sends anything.
    fix: Start the server first, anew for each run and with the same `-p`, and open that port.
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
    tests:
      - log: ["Couldn't connect to 192.0.2.14:18515"]
        expect: fail
        says: "18515"
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-port-in-use
    summary: perftest's server could not listen on its TCP port
    edition: 8
    scope: job
    severity: error
    log: 'Couldn''t listen to port (?<port>\d+)'
    message: "{job.host}: the server could not listen on TCP port {log.port}"
    why: Another test still holds the port.
    cost: The test stops at once.
    fix: Give each pair of tests its own port with `-p`.
    asks: ["ss -ltnp"]
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
    tests:
      - log: ["Couldn't listen to port 18515"]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-ends-differ
    summary: The two ends of perftest have different versions or options
    edition: 8
    scope: job
    severity: error
    log:
      - 'Current implementation is not compatible with versions older than'
      - ' mismatch: local=\S+, remote=\S+'
      - 'Failed to negotiate parameters'
    message: "{job.host}: the two ends of the test do not agree: {log.line}"
    why: Both ends must run the same test, in the same version and with the same options.
    cost: The test stops before it sends anything.
    fix: Compare `--version` and the command lines on both hosts.
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
      - linux-rdma/perftest, README
    tests:
      - log: ["Current implementation is not compatible with versions older than 5.70"]
        expect: fail
      - log: [" size mismatch: local=65536, remote=4096"]
        expect: fail
      - log: [" Failed to negotiate parameters"]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-peer-stopped
    summary: perftest's other end went away
    edition: 8
    scope: job
    severity: error
    log:
      - "ethernet_read_(?:keys|data): Couldn't read (?:remote address|reports)"
      - 'Failed to exchange data between server and clients'
      - 'Unable to read (?:to|from) socket/rd[a-z]+_cm'
    yields_to: [any]
    message: "{job.host}: the other end of the test closed the connection"
    why: It stopped with an error of its own, or it runs another version or other options.
    cost: The test gives no result.
    fix: Read the other end's output. Compare `--version` and the command lines on both hosts.
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
      - linux-rdma/perftest, README
    tests:
      - log: ["ethernet_read_keys: Couldn't read remote address"]
        expect: fail
      - log: [" Failed to exchange data between server and clients"]
        expect: fail
      - log: [" Unable to read from socket/rdma_cm"]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-nothing-received
    summary: perftest waited in vain for messages
    edition: 8
    scope: job
    severity: error
    log: 'Did not get Message for 120 Seconds'
    yields_to: [any]
    message: "{job.host}: the test received nothing for two minutes"
    why: On UD and UC nothing is sent again, so one lost packet stalls the test. Or the sender stopped.
    cost: The test gives no result.
    fix: Read the other end's output, and try the same pair with `-c RC`.
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
      - linux-rdma/perftest, README
    tests:
      - log: [" Did not get Message for 120 Seconds, exiting.."]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-stopped
    summary: perftest could not set up its test
    edition: 8
    scope: job
    severity: error
    log:
      - "Couldn't create IB resources"
      - 'Unable to init the socket connection'
      - 'Unable to find the Infiniband/RoCE device'
      - 'Failed to complete run_iter_\w+ function'
    yields_to: [any]
    message: "{job.host}: perftest stopped: {log.line}"
    why: This line only sums up. The cause is in the lines before it, or in the other end's output.
    cost: The test gives no result.
    fix: Give hcaaudit the whole output of both ends.
    sources:
      - linux-rdma/perftest, src/write_bw.c, src/perftest_resources.c and src/perftest_communication.c
    tests:
      - log: [" Couldn't create IB resources"]
        expect: fail
      - log: [" Unable to init the socket connection"]
        expect: fail
      - log: [" Unable to find the Infiniband/RoCE device"]
        expect: fail
      - log: [" Failed to complete run_iter_bw function successfully"]
        expect: fail
      - log: [" 65536      5000             11532.41            11531.90            0.184510"]
        expect: pass

  - id: perftest-bad-options
    summary: perftest refused its options
    edition: 8
    scope: job
    severity: error
    log:
      - 'CUDA DMA-BUF cannot be used without CUDA'
      - 'Parser function exited with Error'
    message: "{job.host}: perftest refused its options"
    why: The line above this one names the option. Nothing was sent, so this says nothing of the network.
    cost: The test does not start.
    fix: Correct that option. `--help` lists those that this build has.
    variants:
      - when: log.line matches "*DMA-BUF*"
        why: It reads its options in order, and had not yet seen --use_cuda.
        fix: Put `--use_cuda` before `--use_cuda_dmabuf`.
    sources:
      - linux-rdma/perftest, src/perftest_parameters.c
      - https://github.com/linux-rdma/perftest/issues/336
    tests:
      - log: [" Parser function exited with Error"]
        expect: fail
      - log: ["CUDA DMA-BUF cannot be used without CUDA"]
        expect: fail
        says: before
      - log: ["* Waiting for client to connect... *"]
        expect: pass
