kernel: kernel/kernel-v0.2.yaml # the kernel in force: a loop moves this pointer
tournaments: # the gate plays these whenever the kernel changes
  - configs/tournaments/T1.yaml
  - configs/tournaments/T2.yaml
  - configs/tournaments/T3.yaml
