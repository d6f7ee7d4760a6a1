"""Other people's pretrained networks as pure functions of their weights, for both cores to use.

`bert` encodes text, `siglip` pictures and phrases, and `convnets` has VGG-16 and ResNet-18.
`launch.pretrained` downloads and reads their weights.
"""
