name: DigitNet, widest
note: The same layers as the stand-ins for the paper's networks, at another width.
network:
  input: [1, 28, 28]
  layers:
    - conv: {channels: 24, kernel: 5, stride: 2}
    - relu
    - maxpool: 2
    - conv: {channels: 96, kernel: 3}
    - relu
    - maxpool: 2
    - flatten
    - linear: 10
claim: 0.65*W <= vc < inf
