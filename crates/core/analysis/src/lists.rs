//! Many short lists in one allocation.

/// A list for each number below some count.
#[derive(Clone, Debug)]
pub(crate) struct Lists<Item> {
    /// Where each list starts in `items`, and where the last ends.
    starts: Vec<u32>,
    items: Vec<Item>,
}

impl<Item> Default for Lists<Item> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<Item: Copy + Default> Lists<Item> {
    /// Puts each item into the list of its number. Items keep their order.
    pub(crate) fn grouped(count: usize, pairs: impl Iterator<Item = (u32, Item)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(number, _)| starts[number as usize + 2] += 1);
        for number in 2..starts.len() {
            starts[number] += starts[number - 1];
        }
        let mut items = vec![Item::default(); starts[count + 1] as usize];
        for (number, item) in pairs {
            let next = &mut starts[number as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Self { starts, items }
    }
}

impl<Item> Lists<Item> {
    pub(crate) fn with_capacity(lists: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        Self { starts, items: Vec::with_capacity(items) }
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Adds an item to the list that is not closed yet.
    pub(crate) fn push(&mut self, item: Item) {
        self.items.push(item);
    }

    /// The list that is not closed yet.
    pub(crate) fn open_mut(&mut self) -> &mut [Item] {
        let start = self.starts[self.len()] as usize;
        &mut self.items[start..]
    }

    pub(crate) fn close(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    #[inline]
    pub(crate) fn of(&self, number: impl Into<usize>) -> &[Item] {
        let number = number.into();
        &self.items[self.starts[number] as usize..self.starts[number + 1] as usize]
    }

    #[inline]
    pub(crate) fn of_mut(&mut self, number: impl Into<usize>) -> &mut [Item] {
        let number = number.into();
        &mut self.items[self.starts[number] as usize..self.starts[number + 1] as usize]
    }

    /// The lists of a range of numbers, joined.
    #[inline]
    pub(crate) fn of_all(&self, numbers: std::ops::Range<usize>) -> &[Item] {
        &self.items[self.starts[numbers.start] as usize..self.starts[numbers.end] as usize]
    }

    /// Every item with the number of its list.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (u32, &Item)> + Clone {
        (0..self.len()).flat_map(|at| self.of(at).iter().map(move |item| (at as u32, item)))
    }
}
