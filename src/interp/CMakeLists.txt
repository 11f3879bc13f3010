lanewise_layer(interp lanewise_ir)
