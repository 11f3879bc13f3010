lanewise_layer(analysis lanewise_ir)
