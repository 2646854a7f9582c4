name: Cifar10Net, wide
note: The same layers as the stand-ins for the paper's networks, at another width.
network:
  input: [3, 32, 32]
  layers:
    - conv: {channels: 24, kernel: 5, stride: 2}
    - relu
    - maxpool: 2
    - conv: {channels: 48, kernel: 3}
    - relu
    - maxpool: {kernel: 3, stride: 2}
    - flatten
    - linear: 10
claim: 0.7*W <= vc < inf
