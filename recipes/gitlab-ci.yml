# The image needs cuwhy on its PATH. The cause appears in the log and in the pipeline's Tests tab.
gpu-tests:
  script:
    - cuwhy run --dir gpu-failures --keep shrunk --fail-on-finding --output junit=cuwhy.xml -- python -m pytest
  artifacts:
    when: on_failure
    paths: [gpu-failures]
    reports:
      junit: cuwhy.xml
