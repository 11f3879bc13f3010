lanewise_layer(driver ${parts})
