name: Six CNNs on MNIST
note: Each run trains until it has converged. W goes from 496 to 61,706.
data: mnist
networks:
  - ../networks/digitnet-small.yaml
  - ../networks/digitnet-medium.yaml
  - ../networks/digitnet-large.yaml
  - ../networks/digitnet-wide.yaml
  - ../networks/digitnet-widest.yaml
  - ../networks/lenet-5.yaml
sizes: [150, 300, 600, 1200, 2400, 4800, 7500, 11000, 15000, 24000, 38000, 60000]
seeds: 5
tolerances: [0.01, 0.02, 0.05]
accuracies: [90%, 93%, 95%, 97%]
