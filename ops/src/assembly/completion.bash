# Completion for holdfast, in bash or zsh. The command writes it, so it always matches the version.
source <(holdfast --completion)
