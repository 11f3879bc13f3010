lanewise_layer(support)
