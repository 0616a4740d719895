# The peers' own environment. conda-forge's dlib has BLAS; PyPI's dlib-bin is six times slower.
channels: [conda-forge]
dependencies:
  - python=3.11
  - dlib=20.0.1=cpu*
  - pip
  - pip:
      - click
      - face_recognition_models==0.3.0
      - h5py
      - opencv-contrib-python-headless<5
