Format: Tutti-Table/1
x-wide: &wide {nodes: "16 - inf", use: &use {algorithm: knomial, radix: 8}}
rules:
- {<<: *wide, collective: [bcast, Reduce], bytes: 1.5k-8 MB}
- {<<: [*wide], collective: gather, nodes: 2, use: {<<: *use, radix: '3'}}
- {collective: barrier, use: "linear:shm=both"}
