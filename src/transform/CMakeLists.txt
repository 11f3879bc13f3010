lanewise_layer(transform lanewise_ir)
