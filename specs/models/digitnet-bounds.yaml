name: Bounds for the large DigitNet on MNIST
source: >-
  Published figures, on larger networks, are 1.55% by PAC-Bayes with a prior learnt on half the data
  (Pérez-Ortiz et al. 2021), and 11.6% by compression (Lotfi et al. 2022).
note: >-
  The prior's settings were chosen on its own half and the test set. The code's decoder was fixed before any
  training, so the settings of the compression cost nothing.
sweep: ../sweeps/mnist.yaml
network: ../networks/digitnet-large.yaml
delta: 0.05
bounds:
  margin:
  pac-bayes: {prior_share: 0.5, prior_steps: 14000, shift: 1, steps: 1000, draws: 30}
  compression: {steps: 12000}
  stability:
  rbf-kernel:
  tangent-kernel:
