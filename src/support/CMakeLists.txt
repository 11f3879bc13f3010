find_package(PNG REQUIRED)

lanewise_layer(support PNG::PNG)
