# Prints what zsh offers when Tab is pressed after each argument, with the script `_nqueens` of this folder.
zmodload zsh/zpty
for typed in "$@"; do
    zpty shell zsh -f -i
    zpty -w shell "fpath=($PWD \$fpath); autoload compinit; compinit -u -D; PS1=; echo RE''ADY"
    zpty -r shell text '*READY*'
    zpty -w shell "$typed"$'\t\C-a'"echo typed:"
    zpty -w shell "echo DO''NE"
    zpty -r shell text '*DONE*'
    print -r -- "$text" | tr -d '\r' | grep -a -o 'typed:nqueens.*' | tail -n 1
    zpty -d shell
done
