preprocess_sources = files('batch.c', 'placement.c', 'preprocess.c', 'settings.c', 'sourcepad.c')
