name: DigitNet, wide
note: The same layers as the stand-ins for the paper's networks, at another width.
network:
  input: [1, 28, 28]
  layers:
    - conv: {channels: 16, kernel: 5, stride: 2}
    - relu
    - maxpool: 2
    - conv: {channels: 64, kernel: 3}
    - relu
    - maxpool: 2
    - flatten
    - linear: 10
claim: 0.75*W <= vc < inf
