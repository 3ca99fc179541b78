"""The experiments of Xiong et al. (2013) and of Du and Zhang (2017), run again."""
