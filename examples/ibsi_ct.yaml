# IBSI's features of a CT lesion: radpipe extract IMAGE MASK -p examples/ibsi_ct.yaml
imageType:
  Original: {}
  LoG: {sigma: [1.5], binCount: 32}
  Laws: {kernel: [L5E5E5], pooling: max, energyDistance: 7, binCount: 32}
setting:
  ibsi: true
  aggregation: 3D_comb
  resampledPixelSpacing: [2, 2, 2]
  interpolator: sitkLinear
  resegmentRange: [-1000, 400]
  binWidth: 25
