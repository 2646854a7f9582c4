name: Five CNNs on CIFAR-10 (JPEG re-encoded)
note: Each run trains until it has converged. W goes from 646 to 14,170.
data: {folder: cifar10-jpeg, name: CIFAR-10 (JPEG re-encoded)}
networks:
  - ../networks/cifar10net-tiny.yaml
  - ../networks/cifar10net-small.yaml
  - ../networks/cifar10net-medium.yaml
  - ../networks/cifar10net-large.yaml
  - ../networks/cifar10net-wide.yaml
sizes: [500, 1000, 2000, 4000, 8000, 12500, 20000, 32000, 50000]
seeds: 5
tolerances: [0.01, 0.02, 0.05]
accuracies: [35%, 40%, 45%, 50%, 55%]
