name: Three texts on VC dimension
note: >
  A paper on how many images a CNN needs, a lecture on inequalities and PAC learning, and an essay on deep
  networks, with a few claims from elsewhere. Each claim is paraphrased.
outline:
  - text: The paper
    source: >
      Xing Shi-hong, Shi Wen-ming and Ren Hui-jie, Image recognition performance under different data set
      capacity, Ship Science and Technology 41(11), 2019, 188-193
    note: Its text was available, but its tables and figures were not. N counts samples, and d is the dimension.
    claims:
      - says: >
          One hypothesis obeys Hoeffding's inequality (eq. 4). Among M, the chance that any has a gap above $\varepsilon$
          is at most $2M \exp(-2 \varepsilon^2 N)$ (eq. 5).
        specs:
          - catalogue:hoeffding-two-sided
          - catalogue:finite-class-gap
      - says: In the union bound, the number of dichotomies may stand in for the number of hypotheses (eq. 7).
        specs: paper/dichotomies-of-singletons.yaml
        related: catalogue:growth-to-gap
        note: The paper's numbers come from eq. 9, and do not use this step.
      - says: With the break point $k = d + 1$, $\mathrm{growth}(N) \le B(N, k) \le N^{k-1}$.
        specs:
          - catalogue:bounding-function-at-two
          - catalogue:bounding-function-at-one-point
        related:
          - catalogue:sauer-shelah
          - catalogue:bounding-function
          - catalogue:rays
        note: Two specs try the second inequality, each at one edge of the range of N and k.
      - says: Tables 1 and 2 set $B(N, k)$ beside $N^{k-1}$. At N = 6 and k = 5, that is 57 beside 1,296.
        specs: paper/bounding-function-entry.yaml
        related: paper/four-of-six.yaml
        note: Without the tables, this entry stands for them.
      - says: $P(\mathrm{gap} > \varepsilon) \le 4 (2N)^d \exp(-\varepsilon^2 N/8)$ (eq. 9).
        specs: paper/vc-inequality.yaml
        note: The sample and its ghost are taken to be drawn as N pairs, each split by a fair coin.
      - says: At $\varepsilon = \delta = 0.1$ and d = 3, eq. 9 asks for N = 29,300.
        specs: paper/samples-at-dimension-three.yaml
        related: paper/samples-by-sauers-sum.yaml
      - says: Eq. 9 shows that 10,000 d samples suffice, for every $d \ge 3$.
        specs: catalogue:ten-thousand-by-powers
        related:
          - paper/ten-thousand-up-to-eight.yaml
          - catalogue:ten-thousand-by-sauer
        note: The verdict is on the argument from eq. 9. The related specs take up its conclusion.
      - says: A CNN's dimension d is about W, the number of parameters in its hidden layers.
        headline: Is a CNN's dimension about its parameter count?
        specs:
          - catalogue:digitnet-small
          - catalogue:digitnet-medium
          - catalogue:digitnet-large
          - catalogue:cifar10net-small
          - catalogue:cifar10net-medium
          - catalogue:cifar10net-large
        note: >
          "About" has no exact meaning, so each network's spec claims only a range. The bounds are for six
          stand-ins, with real weights and any real input. They do not carry over to the paper's networks,
          whose layer sizes are not known.
      - says: As a rule of thumb, good accuracy takes at least 10 d samples, with d counted as W.
        headline: Are 10 samples for each parameter the floor?
        specs:
          - catalogue:mnist-converged
          - catalogue:cifar10-converged
        related: catalogue:ten-d-samples-is-vacuous
        predicts: knee/W >= 10
        note: >
          The stand-ins share the paper's kinds of layer and its tasks, but its sizes, optimiser and epochs
          are not known. So they can test the rule as a rule about small CNNs. They cannot confirm or refute
          the paper's own curves. Every run trains until it has converged.

  - text: The paper's experiment
    note: >
      It trains three "DigitNets" on MNIST and three "Cifar10Nets" on CIFAR-10, modelled on LeNet and AlexNet:
      convolution, ReLU, pooling, a fully connected layer and softmax. Their layer sizes, optimiser and epochs
      are not known, so every network here is a stand-in. The paper gives no criterion for the knee of a curve,
      and mentions no repeated runs.
    claims:
      - says: >
          On MNIST, over training sets from 57,000 images down to 600 (among them 20,000, 6,000, 5,100, 3,200
          and 2,400), the knee is at 3,200.
        specs:
          - catalogue:mnist-converged
          - catalogue:mnist
          - catalogue:mnist-batch-change
        predicts: knee == 3200
        note: >
          The paper's batch size drops from 256 to 20 below 6,000 images, so its curve mixes two changes. The
          first sweep trains until convergence. The other two take 6,000 steps: one holds the batch size fixed,
          and one repeats the drop.
      - says: >
          On CIFAR-10, at batch size 100 and over training sets from 50,000 images down, the knee is at 17,500.
          Another passage puts it between 12,500 and 10,000.
        specs:
          - catalogue:cifar10-converged
          - catalogue:cifar10-jpeg
        predicts: knee == 17500
        note: >
          The images are a JPEG re-encoding of CIFAR-10, and the batch size is 32. The first sweep trains until
          convergence, and the second takes 6,000 steps.
      - says: The paper's knees agree with 10 samples for each parameter.
        cited: Xing, Shi and Ren 2019
        note: >
          That would take about 320 parameters on MNIST and 1,750 on CIFAR-10, so the paper may be counting
          the convolutions alone. The sweeps above count both ways.

  - text: The lecture
    note: It is on inequalities, PAC learning and VC dimension.
    claims:
      - says: Markov's inequality. If $X \ge 0$ has mean 2, then $P(X > 10) \le 0.2$.
        specs:
          - catalogue:markov
          - catalogue:markov-with-mean-two
        related: catalogue:markov-without-sign
      - says: Chebyshev's inequality follows from Markov's, and gives 1/4 and 1/9 at two and three deviations.
        specs:
          - catalogue:chebyshev
          - catalogue:two-and-three-deviations
        related: catalogue:chebyshev-with-no-spread
        note: The deviation is taken to be positive.
      - says: >
          A test error on n examples is off by $\varepsilon$ with probability at most $1/(4 n \varepsilon^2)$,
          which is 0.0625 at $n = 100$ and $\varepsilon = 0.2$.
        specs: catalogue:test-error
      - says: >
          Hoeffding's inequality follows in four steps: Markov's for an exponential, independence, a bound on
          each moment function, and the best t. At $n = 100$ and $\varepsilon = 0.2$ it gives $2 e^{-8} = 0.00067$.
        specs:
          - catalogue:hoeffding
          - catalogue:hoeffding-lemma
          - catalogue:best-exponent
          - lecture/hoeffding-at-one-hundred.yaml
      - says: Hoeffding's bound is tighter than Chebyshev's.
        specs: catalogue:hoeffding-always-tighter
        related: lecture/hoeffding-against-chebyshev.yaml
      - says: The Cauchy-Schwarz inequality holds, so a correlation lies in [-1, 1].
        specs:
          - catalogue:cauchy-schwarz
          - catalogue:correlation
        note: The variances are taken to be finite and not 0.
      - says: By Jensen's inequality, $E(X^2) \ge E(X)^2$, $E(1/X) \ge 1/E(X)$ and $E(\ln X) \le \ln E(X)$.
        specs:
          - catalogue:jensen
          - catalogue:jensen-square
          - catalogue:jensen-reciprocal
          - catalogue:jensen-logarithm
        note: The last two take X > 0. The general inequality takes convexity as a supporting line at the mean.
      - says: With H hypotheses, a consistent learner needs at most $(\ln H + \ln(1/\delta))/\varepsilon$ samples.
        specs: catalogue:finite-class-sample-size
      - says: >
          For conjunctions on 10 variables $H = 3^{10}$. At $\varepsilon = 0.1$ and $\delta = 0.05$ the bound
          is 139.82, so 140 samples suffice.
        specs: lecture/conjunction-samples.yaml
        related:
          - lecture/conjunction-samples-sharp.yaml
          - catalogue:pac-conjunctions
      - says: FIND-S is a consistent learner of conjunctions.
        specs: lecture/find-s-is-consistent.yaml
        related: catalogue:online-worst-case
        note: The related spec counts its mistakes on the worst sequence, for one n.
      - says: >
          Open intervals have dimension 2, lines in the plane 3, and hyperplanes in d dimensions d + 1.
        specs:
          - catalogue:intervals
          - catalogue:halfplanes
          - catalogue:all-halfspaces
        note: A line or a hyperplane labels a point by its side.
      - says: $(4 \log_2(2/\delta) + 8 d \log_2(13/\varepsilon))/\varepsilon$ samples suffice.
        cited: >
          Blumer, Ehrenfeucht, Haussler and Warmuth, Learnability and the Vapnik-Chervonenkis dimension, 1989
        note: The theorem is for a consistent learner, and a target in the class.
      - says: >
          At $d = 3$ and $\varepsilon = 0.1$, the bound of Blumer et al. is 1,859 samples for $\delta = 0.1$, and
          1,899 for $\delta = 0.05$.
        specs: lecture/blumer-samples.yaml
      - says: >
          A network of s perceptrons with r inputs each has $d \le 2 (r + 1) s \log(es)$, with the logarithm in
          base 2. That is 54.50 at r = 2 and s = 3.
        specs:
          - lecture/perceptron-networks.yaml
          - lecture/one-and-three-perceptrons.yaml
        related: catalogue:threshold-net-2-2-1
      - says: A network of s perceptrons has $d \le 2 (r + 1) s \log(es)$, with the logarithm in base 10.
        specs: catalogue:perceptrons-in-base-ten
        note: A bare "log" leaves the base open, so both readings are checked.
      - says: No bound on the sample size falls when $\varepsilon$ or $\delta$ falls, or when d rises.
        specs:
          - lecture/sufficient-sizes-rise.yaml
          - lecture/growth-bounds-rise.yaml
          - lecture/necessary-sizes-rise.yaml
        note: The specs state it for each formula of `vcverify samples`.

  - text: The essay
    note: It is on VC dimension and deep networks. Its formulas were lost in the copy, and are reconstructed from the prose.
    claims:
      - says: >
          Rays have dimension 1 and intervals 2. In d dimensions, hyperplanes have d + 1, boxes 2d and balls
          d + 1.
        specs:
          - catalogue:rays
          - catalogue:intervals
          - catalogue:all-halfspaces
          - catalogue:all-boxes
          - catalogue:all-balls
      - says: A class of H hypotheses has dimension at most $\log_2 H$.
        specs: essay/finite-class-dimension.yaml
      - says: >
          Rectangles shatter (±1, 0) and (0, ±1), with all 16 labellings. They do not shatter the corners of a
          square, which get 10.
        specs:
          - essay/rectangles-on-a-diamond.yaml
          - essay/rectangles-on-a-square.yaml
        related: catalogue:rectangles
      - says: sign(sin wx) has one parameter, and infinite dimension.
        specs: catalogue:sine
        related: essay/sine-in-doubles.yaml
        note: The claim is about a real w. The related spec asks how far a floating-point w can follow.
      - says: The nearest-neighbour classifier has infinite dimension.
        specs: essay/nearest-neighbour-shatters.yaml
        related: catalogue:nearest-neighbour
        note: The number of prototypes is taken to have no limit.
      - says: The Sauer-Shelah lemma follows from its recurrence, by induction and Pascal's rule.
        specs:
          - catalogue:sauer-shelah
          - catalogue:pascal-step
        note: The induction is checked. The recurrence that it starts from, an argument about sets, is a premise.
      - says: Sauer's sum is at most $(em/d)^d$, with no condition on m.
        specs: catalogue:sauer-without-condition
        related: catalogue:sauer-corollary
        note: It is checked as reconstructed. A condition may have been lost with the formula.
      - says: >
          Symmetrisation and Massart's lemma bound the one-sided gap on $m \ge d$ samples by
          $\sqrt{2 d \ln(em/d)/m} + \sqrt{\ln(1/\delta)/(2m)}$.
        specs:
          - catalogue:massart
          - catalogue:massart-gap
        note: The side, test error less training error, and the condition on m are added in reconstructing it.
      - says: >
          The sample complexity is of order $(d + \ln(1/\delta))/\varepsilon^2$, or
          $(d + \ln(1/\delta))/\varepsilon$ in the realisable case.
        cited: >
          Shalev-Shwartz and Ben-David, Understanding Machine Learning, Theorem 6.8; Hanneke, The optimal sample
          complexity of PAC learning, 2016
      - says: Empirical risk minimisation attains the optimal order, in the agnostic and the realisable case.
        cited: Contradicted for the realisable case by Hanneke, The optimal sample complexity of PAC learning, 2016
        note: >
          In the realisable case a minimiser can need a further factor of $\ln(1/\varepsilon)$. A majority vote reaches
          the optimal order.
      - says: >
          With d = W, the bound is vacuous for real networks. LeNet-5 has W = 61,706 on 60,000 images. On
          1,281,167 images, ResNet-18 has 11,689,512, ResNet-50 25,557,032 and ViT-L/16 304,326,632.
        specs:
          - essay/real-networks.yaml
          - catalogue:lenet-5
          - catalogue:resnet-18
          - catalogue:resnet-50
          - catalogue:vit-l-16
        note: >
          The essay takes d = W on faith. Certified lower bounds on d stand in its place, so the conclusion needs
          no such premise. With several outputs, d is the Natarajan dimension.
      - says: Threshold networks have d = O(W log W), and ReLU networks of L layers d = O(W L log W).
        cited: >
          Baum and Haussler, What size net gives valid generalization?, 1989; Bartlett, Harvey, Liaw and
          Mehrabian, Nearly-tight VC-dimension and pseudodimension bounds for piecewise linear neural networks,
          2019
        note: Neither theorem covers softmax attention, GELU or layer normalisation, which a ViT has.
      - says: >
          With margin $\gamma$, inputs within radius R and weights of norm at most B, a linear classifier has a
          capacity of about $(RB/\gamma)^2$, in any dimension.
        specs: catalogue:norm-bounded-linear
        note: Capacity is taken to be the fat-shattering dimension, which can be certified only for listed sizes.
      - says: >
          The pseudo-dimension, the fat-shattering dimension, Rademacher complexity and covering numbers are
          other measures of capacity.
        specs:
          - catalogue:affine-functions
          - catalogue:bounded-steps
          - catalogue:rademacher-halfplanes
          - catalogue:covering-rectangles
        note: The specs compute each of them for an example.
      - says: >
          Spectral norms, PAC-Bayes, compression, stability and kernel norms give other bounds for a trained
          network. Those from PAC-Bayes and compression can be non-vacuous.
        specs: catalogue:digitnet-bounds
        predicts:
          - bound for PAC-Bayes < 90%
          - bound for Compression < 90%
        note: A random guess among the ten digits has error 90%.
      - says: That a network can fit random labels shows its capacity.
        specs: catalogue:random-labels
        predicts: last zero of training error > 0
        note: Training may fit fewer labels than some setting of the weights does.
      - says: Test error can descend twice, with a peak where the model just fits its samples.
        specs: catalogue:double-descent
        predicts: peak of test error == 500
        note: There are 500 samples. The certified dimension is that of the last layer, the only one that is trained.
      - says: Gradient descent has an implicit bias. On separable data it nears the widest margin, at the rate 1/log t.
        specs: catalogue:implicit-bias
        predicts:
          - slope in log of margin gap < 0
          - slope in log of margin gap == -1
        note: The rate is a limit, and the runs are finite.
      - says: The tangent kernel describes lazy training only, which wide networks approach.
        specs: catalogue:lazy-training
        predicts:
          - slope of kernel change < 0
          - slope of distance from linearisation < 0
      - says: Interpolating noisy labels can be benign, and that depends on the spectrum of the inputs.
        specs: catalogue:benign-overfitting
        predicts:
          - trend of excess risk for With a flat tail < 0
          - trend of excess risk for With no flat tail >= 0
        note: The class, and so its dimension, is the same for both spectra.
      - says: Some problems defeat every uniform bound, although the network generalises.
        specs: catalogue:two-spheres
        predicts:
          - trend of test error < 0
          - last mirrored error > 50%
        note: >
          A uniform bound must hold on the mirrored sample too. The problem is smaller than that of Nagarajan
          and Kolter, and its test error falls less far.

  - text: Other sources
    claims:
      - says: Rotated squares have dimension 5.
        specs: catalogue:rotated-squares
        related: elsewhere/seven-points-for-squares.yaml
        note: A homework sheet asks for a proof.
      - says: >
          On 1 and 2 real features, a decision tree with three leaves has dimension 3 to 7, and 4 to 10; the
          full tree of depth 2 has 4 to 8, and 6 to 13; a chain with four leaves has 4 to 12, and 5 to 17. On 3
          features they have at least 5, 8 and 6.
        specs:
          - catalogue:three-leaves
          - catalogue:full-depth-two
          - catalogue:chain-of-four-leaves
        note: >
          The ranges are from the code of Leboeuf, LeBlanc and Marchand (NeurIPS 2020). Each spec claims more:
          one value inside the range, or on 3 features a higher lower end.
      - says: >
          On 3 features, a tree with three leaves has dimension at most 11, the full tree of depth 2 at most 15,
          and a chain with four leaves at most 19.
        specs: elsewhere/trees-by-counting.yaml
        note: These upper ends are from the same code.
      - says: >
          At d = 50, $\delta = 0.05$ and N = 10,000, with $N^d$ for the growth function, the gap is 0.6322 by the VC
          bound, 0.3313 by Rademacher's, 0.2237 by Parrondo and Van den Broeck's, and 0.2152 by Devroye's.
        specs: elsewhere/gaps-by-powers.yaml
        note: The bounds are in the forms of Abu-Mostafa, Magdon-Ismail and Lin.
      - says: With Sauer's sum for the growth function, the four gaps are 0.5299, 0.2783, 0.1876 and 0.1972.
        specs: elsewhere/gaps-by-sauers-sum.yaml
