---
# Written as a user writes fio_matrix_own_suites. The role's README credits each one's source.
quick:
  runtime: 30
  points:
    - {rw: [randread, randwrite], depth: [1, 16]}

spec:
  runtime: 300
  points:
    - {rw: [randread, randwrite], depth: [1, 16]}
    - {rw: randrw, rwmixread: 70, depth: 16}

ladder:
  runtime: 30
  points:
    - {rw: randread, depth: 1}
    - {rw: randwrite, depth: 16}

qd_ladder:
  runtime: 300
  x: depth
  points:
    - {rw: [randread, randwrite], numjobs: [1, 2, 4], iodepth: 1}
    - {rw: [randread, randwrite], numjobs: 8, iodepth: [1, 2, 4, 8, 16]}

engines:
  ramp_time: 10
  runtime: 240
  x: mode
  y: [mean_ns, cpu_percent]
  points:
    - {rw: [randread, randwrite], ioengine: libaio, strict: true}
    - {rw: [randread, randwrite], ioengine: [pvsync2, io_uring], hipri: [false, true], strict: true}
    - {rw: [randread, randwrite], ioengine: [pvsync2, io_uring], hybrid: true}
    - {rw: [randread, randwrite], ioengine: [libaio, io_uring], iodepth: 4, strict: true}

qd_sweep:
  ramp_time: 60
  runtime: 180
  x: depth
  y: [bytes_per_s, p99_ns]
  points:
    - {rw: [randread, randwrite], bs: 4k, depth: [1..16, 18, 20..64/4]}
    - {rw: [read, write], bs: 128k, depth: [1..16, 18, 20..64/4]}

block_sizes:
  ramp_time: 60
  runtime: 180
  x: bs
  y: [bytes_per_s, mean_ns]
  points:
    - rw: [randread, randwrite, read, write]
      bs: [512, 1k, 2k, 4k, 8k, 16k, 32k, 64k, 128k, 256k, 512k, 1m]
      strict: true

mix:
  ramp_time: 60
  runtime: 180
  x: rwmixread
  points:
    - {rw: randrw, rwmixread: [0..100/10], depth: 16}

read_under_write:
  ramp_time: 60
  runtime: 180
  x: writers
  y: [mean_ns, p99_ns]
  stop_early: true
  points:
    - {rw: randread, writers: [0..64], writer_rate: 100000000}

saturation:
  ramp_time: 10
  runtime: 60
  x: depth
  y: [iops, mean_ns]
  stop_early: true
  points:
    - {rw: [randread, randwrite], iodepth: [1..64]}

low_qd:
  runtime: 60
  x: rwmixread
  y: [iops, mean_ns]
  points:
    - {rw: randrw, fill: [25, 50, 90], depth: [1, 2, 4], rwmixread: [0..100/25]}

bursts:
  runtime: 100  # Ten pauses of 10 s.
  x: burst
  points:
    - {rw: read, bs: 128k, bursts: 10, burst_size: 400000000, writers: 1, writer_rate: 20000000}

windows_guide:
  runtime: 600
  y: [bytes_per_s, p99_ns]
  points:
    - {rw: [randread, randwrite], numjobs: 8, iodepth: 4}
    - {rw: randrw, rwmixread: 70, numjobs: 8, iodepth: 4}
    - {rw: [read, write], bs: 64k, numjobs: 8, iodepth: 4}
    - {rw: [randread, randwrite]}

sync_write:
  runtime: 60
  x: depth
  direction: sync
  points:
    - {name: etcd, rw: write, ioengine: sync, fdatasync: 1, bs: 2300, size: 22m, direct: false, time_based: false, runtime: 300}
    - {rw: write, ioengine: psync, fdatasync: 1, numjobs: [1, 2, 4, 8, 16]}

load_surface:
  ramp_time: 5
  runtime: 30
  x: load
  y: [p99_ns, p50_ns]
  points:
    - &readers
      rw: randread
      numjobs: 4
      iodepth: 32
      rate_process: poisson
      rate_iops: [2500, 6250, 12500, 25000, 50000, 100000, 200000]  # For each job.
    - <<: *readers
      writers: 1
      writer_rate: [100000000, 250000000, 500000000, 1000000000, 2000000000]
      writer_bs: 128k
      writer_iodepth: 8

paging:
  runtime: 300
  y: [iops, mean_ns, p99_ns]
  points:
    - {paging: true, rw: randwrite, numjobs: 8}

spdk:
  ramp_time: 5
  runtime: 120
  x: depth
  y: [iops, mean_ns, p99.999_ns]
  points:
    - {rw: randread, ioengine: libaio, iodepth: [1..5]}
    - {rw: randread}
    - {rw: randread, ioengine: spdk, iodepth: [1..5]}
    - {rw: randwrite, ioengine: [libaio, spdk], iodepth: [4, 6, 8, 12, 16]}
