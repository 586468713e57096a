CC = clang
ORTHANT := $(shell pkg-config --cflags orthant)
CFLAGS = -O3 -Werror $(LTO) $(ORTHANT)
LDFLAGS = -O3 -Werror $(LTO) $(ORTHANT)

main: main.o kernel.o
