project('consumer', 'c')
executable('app', 'kernel.c', 'main.c', dependencies: dependency('orthant'))
