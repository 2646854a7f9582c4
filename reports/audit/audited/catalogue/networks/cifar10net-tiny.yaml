name: Cifar10Net, tiny
note: The same layers as the stand-ins for the paper's networks, at another width.
network:
  input: [3, 32, 32]
  layers:
    - conv: {channels: 3, kernel: 5, stride: 2}
    - relu
    - maxpool: 2
    - conv: {channels: 6, kernel: 3}
    - relu
    - maxpool: {kernel: 3, stride: 2}
    - flatten
    - linear: 10
claim: 0.85*W <= vc < inf
