lanewise_layer(ir lanewise_support)
