//! The isl types and functions that Orthant uses, under isl's own names.

pub use super::handle::Dim;
use super::handle::{Answer, Argument, Here, Printed, Raw};
use crate::refusal::{Cause, Refusal, Result};

handles! {
    Id = "id", Val = "val", Space = "space", LocalSpace = "local_space", Aff = "aff",
    PwAff = "pw_aff", MultiAff = "multi_aff", PwMultiAff = "pw_multi_aff",
    Constraint = "constraint", ConstraintList = "constraint_list", BasicSet = "basic_set",
    BasicSetList = "basic_set_list", Set = "set", Map = "map", UnionSet = "union_set",
    UnionMap = "union_map",
}

constructors! { Val = "val": int_from_si(context: Here, value: i64); }
methods! { Val = "val":
    take mul(other: &Val) -> Val;
    take add(other: &Val) -> Val;
    keep to_str() -> Printed;
    keep is_int() -> Result<bool>;
}
methods! { Id = "id": keep get_name() -> Result<String>; }

constructors! { Space = "space": set_alloc(context: Here, parameters: usize, dims: usize); }
methods! { Space = "space": take add_param_id(id: &Id) -> Space; }
constructors! { LocalSpace = "local_space": from_space(space: &Space); }

constructors! { Aff = "aff": val_on_domain(space: &LocalSpace, value: &Val); }
methods! { Aff = "aff":
    take set_coefficient_val(kind: Dim, position: usize, value: &Val) -> Aff;
    take scale_val(factor: &Val) -> Aff;
    keep dim(kind: Dim) -> Result<usize>;
    keep get_dim_name(kind: Dim, position: usize) -> Result<String>;
    keep get_coefficient_val(kind: Dim, position: usize) -> Val;
    keep get_constant_val() -> Val;
    keep get_denominator_val() -> Val;
    keep get_div(position: usize) -> Aff;
}

constructors! { PwAff = "pw_aff": from_aff(aff: &Aff); }
methods! { PwAff = "pw_aff":
    take add(other: &PwAff) -> PwAff;
    take min(other: &PwAff) -> PwAff;
    take max(other: &PwAff) -> PwAff;
    take union_add(other: &PwAff) -> PwAff;
    take scale_val(factor: &Val) -> PwAff;
    take scale_down_val(divisor: &Val) -> PwAff;
    take floor() -> PwAff;
    take intersect_domain(domain: &Set) -> PwAff;
    take subtract_domain(domain: &Set) -> PwAff;
    take nonneg_set() -> Set;
    take zero_set() -> Set;
}

methods! { MultiAff = "multi_aff":
    keep size() -> Result<usize>;
    keep get_at(position: usize) -> Aff;
}
constructors! { PwMultiAff = "pw_multi_aff": from_map(map: &Map); }
methods! { PwMultiAff = "pw_multi_aff": take coalesce() -> PwMultiAff; }

methods! { Constraint = "constraint":
    keep get_aff() -> Aff;
    keep is_equality() -> Result<bool>;
    keep is_div_constraint() -> Result<bool>;
}
methods! { ConstraintList = "constraint_list":
    keep size() -> Result<usize>;
    keep get_at(position: usize) -> Constraint;
}
methods! { BasicSetList = "basic_set_list":
    keep size() -> Result<usize>;
    keep get_at(position: usize) -> BasicSet;
}
methods! { BasicSet = "basic_set": keep get_constraint_list() -> ConstraintList; }

constructors! { Set = "set":
    universe(space: &Space);
    empty(space: &Space);
    from_basic_set(set: &BasicSet);
}
methods! { Set = "set":
    take intersect(other: &Set) -> Set;
    take intersect_params(other: &Set) -> Set;
    take union(other: &Set) -> Set;
    take subtract(other: &Set) -> Set;
    take complement() -> Set;
    take gist(context: &Set) -> Set;
    take gist_params(context: &Set) -> Set;
    take apply(map: &Map) -> Set;
    take params() -> Set;
    take from_params() -> Set;
    take lexmax() -> Set;
    take add_dims(kind: Dim, count: usize) -> Set;
    take project_out(kind: Dim, first: usize, count: usize) -> Set;
    take project_out_param_id(id: &Id) -> Set;
    take project_out_all_params() -> Set;
    take fix_si(kind: Dim, position: usize, value: usize) -> Set;
    take remove_divs() -> Set;
    take remove_redundancies() -> Set;
    take compute_divs() -> Set;
    take drop_unused_params() -> Set;
    take simple_hull() -> BasicSet;
    take set_tuple_id(id: &Id) -> Set;
    take dim_min_val(position: usize) -> Val;
    take dim_max_val(position: usize) -> Val;
    keep dim(kind: Dim) -> Result<usize>;
    keep n_basic_set() -> Result<usize>;
    keep is_empty() -> Result<bool>;
    keep is_bounded() -> Result<bool>;
    keep is_subset(other: &Set) -> Result<bool>;
    keep is_equal(other: &Set) -> Result<bool>;
    keep is_disjoint(other: &Set) -> Result<bool>;
    keep get_basic_set_list() -> BasicSetList;
    keep to_str() -> Printed;
}

constructors! { Map = "map":
    from_domain(domain: &Set);
    from_range(range: &Set);
    empty(space: &Space);
    from_domain_and_range(domain: &Set, range: &Set);
    from_pw_aff(function: &PwAff);
}
methods! { Map = "map":
    take intersect(other: &Map) -> Map;
    take intersect_domain(domain: &Set) -> Map;
    take subtract(other: &Map) -> Map;
    take intersect_range(range: &Set) -> Map;
    take union(other: &Map) -> Map;
    take apply_range(other: &Map) -> Map;
    take apply_domain(other: &Map) -> Map;
    take flat_range_product(other: &Map) -> Map;
    take reverse() -> Map;
    take domain() -> Set;
    take range() -> Set;
    take deltas() -> Set;
    take lexmax() -> Map;
take lexmin() -> Map;
    take intersect_params(context: &Set) -> Map;
    take move_dims(to: Dim, position: usize, from: Dim, first: usize, count: usize) -> Map;
    keep get_space() -> Space;
    keep is_single_valued() -> Result<bool>;
keep dim(kind: Dim) -> Result<usize>;
    take gist_domain(context: &Set) -> Map;
    take add_dims(kind: Dim, count: usize) -> Map;
    take equate(kind: Dim, position: usize, other_kind: Dim, other: usize) -> Map;
    take order_lt(kind: Dim, position: usize, other_kind: Dim, other: usize) -> Map;
    take order_le(kind: Dim, position: usize, other_kind: Dim, other: usize) -> Map;
    take project_out_all_params() -> Map;
    take remove_divs() -> Map;
    take drop_unused_params() -> Map;
    take set_tuple_id(kind: Dim, id: &Id) -> Map;
    keep is_empty() -> Result<bool>;
    keep to_str() -> Printed;
}

constructors! { UnionSet = "union_set": empty_ctx(context: Here); }
methods! { UnionSet = "union_set": take add_set(set: &Set) -> UnionSet; }
constructors! { UnionMap = "union_map": empty_ctx(context: Here); }
methods! { UnionMap = "union_map":
    take add_map(map: &Map) -> UnionMap;
    take union(other: &UnionMap) -> UnionMap;
    take apply_range(other: &UnionMap) -> UnionMap;
    take reverse() -> UnionMap;
        take domain() -> UnionSet;
        take subtract_domain(domain: &UnionSet) -> UnionMap;
    keep is_empty() -> Result<bool>;
    keep is_equal(other: &UnionMap) -> Result<bool>;
    keep n_map() -> Result<usize>;
    keep to_str() -> Printed;
}

/// Coalescing only simplifies, so where isl fails at it the object is as good as before.
macro_rules! coalesce {
    ($($type:ident = $c:literal),*) => {$(
        impl $type {
            pub fn coalesce(&self) -> Self {
                unsafe extern "C" {
                    #[link_name = concat!("isl_", $c, "_coalesce")]
                    fn call(this: Raw) -> Raw;
                }
                let simpler = if self.is_null() || super::is_exhausted() { 0 } else { unsafe { call(self.take()) } };
                if simpler == 0 { self.clone() } else { Self::from_raw(simpler) }
            }
        }
    )*};
}
coalesce!(Set = "set", Map = "map");

impl Val {
    pub fn new(value: i128) -> Self {
        const HALF: i128 = 1 << 62;
        match i64::try_from(value) {
            Ok(small) => Self::int_from_si(Here, small),
            Err(_) => Self::new(value / HALF).mul(&Self::new(HALF)).add(&Self::new(value % HALF)),
        }
    }

    /// The value, or `None` for a fraction, an infinity or NaN.
    pub fn integer(&self) -> Result<Option<i128>> {
        if !self.is_int()? {
            return Ok(None);
        }
        let too_large = |_| Refusal::from(Cause::WideCoefficient);
        self.to_str().0?.parse().map(Some).map_err(too_large)
    }
}

impl Space {
    pub fn of_set(dims: usize) -> Self {
        Self::set_alloc(Here, 0, dims)
    }
}

impl Set {
    pub fn everything(dims: usize) -> Self {
        Self::universe(&Space::of_set(dims))
    }

    pub fn nothing(dims: usize) -> Self {
        Self::empty(&Space::of_set(dims))
    }

    /// The projection onto the first `dims` dimensions.
    pub fn outer(&self, dims: usize) -> Result<Self> {
        Ok(self.project_out(Dim::Out, dims, self.dim(Dim::Out)? - dims))
    }

    pub fn pieces(&self) -> Result<Vec<BasicSet>> {
        let list = self.get_basic_set_list();
        Ok((0..list.size()?).map(|position| list.get_at(position)).collect())
    }
}

impl BasicSet {
    pub fn constraints(&self) -> Result<Vec<Constraint>> {
        let list = self.get_constraint_list();
        Ok((0..list.size()?).map(|position| list.get_at(position)).collect())
    }
}

impl Map {
    pub fn everything(from: usize, to: usize) -> Self {
        Self::from_domain_and_range(&Set::everything(from), &Set::everything(to))
    }

    /// No pairs, in the same space.
    pub fn none(&self) -> Self {
        Self::empty(&self.get_space())
    }

    /// The pairs that agree in their first `dims` dimensions.
    pub fn agreeing(&self, dims: usize) -> Self {
        (0..dims).fold(self.clone(), |map, dim| map.equate(Dim::In, dim, Dim::Out, dim))
    }
}

impl UnionMap {
    pub fn nothing() -> Self {
        Self::empty_ctx(Here)
    }
}

impl PwMultiAff {
    pub fn pieces(&self) -> Result<Vec<(Set, MultiAff)>> {
        type Visit = extern "C" fn(Raw, Raw, &mut Vec<(Set, MultiAff)>) -> i32;
        unsafe extern "C" {
            fn isl_pw_multi_aff_foreach_piece(function: Raw, visit: Raw, user: Raw) -> i32;
        }
        extern "C" fn collect(set: Raw, function: Raw, pieces: &mut Vec<(Set, MultiAff)>) -> i32 {
            pieces.push((Set::from_raw(set), MultiAff::from_raw(function)));
            0
        }
        let mut pieces = Vec::new();
        let (visit, user) = (collect as Visit as Raw, &raw mut pieces as Raw);
        let status = unsafe { isl_pw_multi_aff_foreach_piece(self.0, visit, user) };
        Result::<bool>::from_c(status).map(|_| pieces)
    }
}
